"""The letters of a language, after CLDR's exemplar characters."""

from functools import cache
from importlib.resources import files


@cache
def alphabet(language: str, script: str, with_rare: bool = False) -> frozenset[str]:
    """In both cases. Empty if the language is not known in that script.

    `with_rare` adds marks, and the letters of loan words and older spellings.
    """
    import gflanguages  # noqa: PLC0415

    # Its own loader would parse all of its 1,700 languages.
    file = files("gflanguages.data") / "languages" / f"{language}_{script}.textproto"
    if not file.is_file():
        return frozenset()
    known = gflanguages.text_format.Parse(file.read_text("utf-8"), gflanguages.LanguageProto()).exemplar_chars
    letters = known.base + (known.auxiliary + known.marks if with_rare else "")
    return frozenset(letters + letters.upper()) - set(" {}◌")
