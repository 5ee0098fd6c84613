"""Simplified and Traditional Chinese, by OpenCC. Characters change, and the words of a region do not."""

from functools import cache
from typing import Any, ClassVar

from bitextlake.fixes.fix import Fix, Use
from bitextlake.text.han import only_in

_HAN = range(0x3400, 0xA000)
_REGIONS = {"zh": "tw", "yue": "hk"}
"""Whose standard forms of the Traditional characters are taken."""


class _Conversion(Fix):
    use = Use.ON_REQUEST
    source: ClassVar[str]
    target: ClassVar[str]
    configuration: ClassVar[str]

    def signs(self) -> list[str]:
        return list(map(chr, _HAN)) if self.language in _REGIONS else []

    def repair(self, text: str) -> str:
        """OpenCC would spoil a text that is already in the target script, where `里` or `著` is meant as it stands."""
        if only_in(self.source).isdisjoint(text) and not only_in(self.target).isdisjoint(text):
            return text
        return str(_converter(self.configuration.format(_REGIONS[self.language])).convert(text))


class Simplify(_Conversion):
    name, place, opposite = "simplify", 80, "traditionalise"
    meaning = "Converts Chinese or Cantonese to Simplified characters."
    source, target, configuration = "Hant", "Hans", "{}2s"


class Traditionalise(_Conversion):
    name, place, opposite = "traditionalise", 81, "simplify"
    meaning = "Converts Chinese or Cantonese to Traditional characters, in the forms of Taiwan or Hong Kong."
    source, target, configuration = "Hans", "Hant", "s2{}"


@cache
def _converter(configuration: str) -> Any:
    from opencc import OpenCC  # noqa: PLC0415

    return OpenCC(configuration)
