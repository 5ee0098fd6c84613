"""From `--lid-model` to an identifier for each language."""

from collections.abc import Iterable
from functools import cache

from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.location import Location, Stat
from bitextlake.methods.lid.fasttext_model import FastText, find_model
from bitextlake.text.lid.cld2 import Cld2
from bitextlake.text.lid.identifier import Identifier


def identifier_named(model: str | None) -> Identifier:
    if not model:
        return Cld2()
    file = locate(str(find_model(model)))
    return _fasttext(file, file.stat())


@cache  # The model may be gigabytes, and its checksum is its identity.
def _fasttext(file: Location, _: Stat) -> FastText:
    return FastText(file.path, file.sha256())


def unknown_languages(identifier: Identifier, lang_pairs: Iterable[str]) -> list[str]:
    return sorted({code for lang_pair in lang_pairs for code in lang_pair.split("-") if not identifier.knows(code)})
