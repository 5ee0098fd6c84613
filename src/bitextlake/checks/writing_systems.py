"""The scripts that a language is written in, and what `checks` calls the texts of each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache

from fontTools.unicodedata import Scripts

from bitextlake.base.languages import usual_code
from bitextlake.base.resources import conf


@cache
def usual_scripts(language: str) -> tuple[str, ...]:
    """Nothing for a language that CLDR has no data on."""
    scripts, changes = _in_cldr(), conf("scripts")
    code = language if language in scripts else usual_code(language)
    found = {*scripts.get(code, ()), *changes["also_written_in"].get(usual_code(language), ())}
    return tuple(sorted(found - set(changes["only_if_named"].get(code, ()))))


def conversions(language: str) -> dict[str, str]:
    """By script, the fix that converts to it."""
    return dict(conf("scripts")["conversions"].get(language, {}))


def promised_script(language: str, named: str | None, fixes: Collection[str] = ()) -> str | None:
    """A code that stands for no script in Unicode, such as `Zyyy`, promises nothing.

    The name describes the file, so a fix that converts the text takes the promise along.
    """
    if not named or not _measured_as(named):
        return None
    return next((script for script, fix in conversions(language).items() if fix in fixes), named)


@cache
def fitting_scripts(language: str, promised: str | None = None) -> tuple[str, ...]:
    """The values of `src_script` or `tgt_script` that are right for a side. Without any, it is not checked."""
    usual = usual_scripts(language)
    # Tatoeba labels Japanese that has more kanji than kana `jpn_Hani`.
    is_part_of_usual = promised == "Hani" and usual in (("Jpan",), ("Kore",))
    scripts = usual if not promised or is_part_of_usual else (promised,)
    return tuple(sorted({name for script in scripts for name in _measured_as(script)}))


def fits(language: str, promised: str | None, script: str) -> bool:
    """Whether text in that script is right for a side."""
    fitting = fitting_scripts(language, promised)
    return not fitting or script in fitting or set(_measured_as(script)) == set(fitting)


def by_writing_system(language: str, measured: Mapping[str, int]) -> dict[str, int]:
    """Counts of sides by their script. Kanji count as `Jpan`, and what fits two scripts is left out."""
    counts = Counter[str]()
    for name, count in measured.items():
        scripts = [script for script in usual_scripts(language) if name in _measured_as(script)] or [name]
        if len(scripts) == 1:
            counts[scripts[0]] += count
    return dict(sorted(counts.items()))


def _measured_as(script: str) -> list[str]:
    is_in_unicode = script in Scripts.NAMES and script not in ("Zinh", "Zyyy", "Zzzz")
    return list(conf("scripts")["measured_as"].get(script, [script] if is_in_unicode else []))


@cache
def _in_cldr() -> dict[str, set[str]]:
    """For the languages that have a locale or a count of speakers. For the others, CLDR knows only one script."""
    from babel.core import get_global  # noqa: PLC0415
    from babel.localedata import locale_identifiers  # noqa: PLC0415

    spoken = (tag for languages in get_global("territory_languages").values() for tag in languages)
    likely, scripts = get_global("likely_subtags"), defaultdict[str, set[str]](set)
    for tag in {*spoken, *locale_identifiers()} - {"und"}:
        language, *subtags = tag.split("_")
        subtags += likely.get(language, "").split("_")[1:]
        scripts[language] |= {subtag for subtag in subtags if subtag.istitle() and _measured_as(subtag)}
    return dict(scripts)
