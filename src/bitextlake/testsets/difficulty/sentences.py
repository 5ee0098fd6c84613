"""The sentences whose difficulty is wanted: a pool, or a side of a corpus or of a test set."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import Corpus, refuse_changed_inputs, require_lake
from bitextlake.corpus.tables import MONOLINGUAL, PAIRS, TESTSETS
from bitextlake.lake import AnySlice, LakeReader, LakeView, Table
from bitextlake.testsets.tables import SentencesKey

_TABLES: dict[str, Table[Any, Any]] = {"mono": MONOLINGUAL, "train": PAIRS, "test": TESTSETS}


@dataclass(frozen=True)
class Sentences:
    """`texts` gives the column `text`, about `count` times. `content` stands for them where `inputs` do not."""

    key: SentencesKey
    inputs: list[str]
    count: int
    texts: Callable[[LakeReader], DataFrame]
    content: str = ""


def key_of(origin: AnySlice, language: str) -> SentencesKey:
    languages, name = origin.key
    kinds = {MONOLINGUAL.name: "pool", PAIRS.name: f"{languages} corpus", TESTSETS.name: f"{languages} test set"}
    return SentencesKey(language, name, kinds[origin.table.name])


def sentences_of(origin: AnySlice, language: str) -> Sentences:
    def texts(lake: LakeReader) -> DataFrame:
        if origin.table is MONOLINGUAL:
            side = F.col("text")
        elif origin.table is PAIRS:
            side = F.col("src" if origin.key.lang_pair.startswith(f"{language}-") else "tgt")
        else:
            side = F.col("src") if origin.facts.direction.startswith(f"{language}-") else F.col("references")[0]
        return lake.read(origin.table, [origin.key]).select(side.alias("text"))

    refuse_changed_inputs([Corpus.of(origin)])
    return Sentences(key_of(origin, language), [origin.name], Corpus.of(origin).lines, texts)


def find_origin(lake: LakeView, name: str, direction: Direction, role: str | None) -> AnySlice:
    """The pool, corpus or test set. Of several language pairs that have the name, that of the direction is meant."""
    require_lake(lake)
    tables = [_TABLES[role]] if role else _TABLES.values()
    held = {origin: Corpus.of(origin) for table in tables for origin in lake.all(table)}
    held = {origin: corpus for origin, corpus in held.items() if direction.source in corpus.lang_pair.split("-")}
    named = [origin for origin, corpus in held.items() if corpus.name == name]
    named = [origin for origin in named if held[origin].lang_pair in (direction.lang_pair, direction.source)] or named
    if not named:
        known = suggestion(name, sorted({corpus.name for corpus in held.values()}))
        raise UserError(f"The lake holds no pool, corpus or test set in {direction.source} named {name}. {known}")
    if len(named) > 1:
        kinds = " and a ".join(key_of(origin, direction.source).source for origin in named[:2])
        raise UserError(f"{name} is a {kinds}. Choose with --role and --langs.")
    return named[0]
