"""Keys name the slices of a table. Those that several tables share are here."""

from typing import NamedTuple

Key = tuple[str, ...]
"""The values of a table's partition columns. Each table has a named tuple for them."""


class LangPairKey(NamedTuple):
    lang_pair: str


class CorpusKey(NamedTuple):
    lang_pair: str
    corpus: str


class ScoresKey(NamedTuple):
    lang_pair: str
    corpus: str
    scorer: str


class TestsetKey(NamedTuple):
    lang_pair: str
    testset: str


class PoolKey(NamedTuple):
    language: str
    corpus: str
