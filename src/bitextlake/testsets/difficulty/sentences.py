"""The sentences whose difficulty is wanted: a pool, or a side of a corpus or of a test set."""

from collections.abc import Callable
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.keys import Key
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import Corpus, refuse_changed_inputs, require_lake
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord

TABLES = {"mono": "monolingual", "train": "pairs", "test": "testsets"}


@dataclass(frozen=True)
class Sentences:
    """`key` is the language, the name and what it names. `texts` gives the column `text`, about `count` times."""

    key: Key
    inputs: list[str]
    count: int
    texts: Callable[[], DataFrame]
    content: str = ""


def key_of(made: SliceRecord, language: str) -> Key:
    kind = {"monolingual": "pool", "pairs": f"{made.key[0]} corpus", "testsets": f"{made.key[0]} test set"}
    return language, made.key[1], kind[made.table]


def sentences_of(lake: Lake, made: SliceRecord, language: str) -> Sentences:
    def texts() -> DataFrame:
        if made.table == "monolingual":
            side = F.col("text")
        elif made.table == "pairs":
            side = F.col("src" if made.key[0].split("-")[0] == language else "tgt")
        else:
            side = F.col("src") if made.details["direction"].split("-")[0] == language else F.col("references")[0]
        return lake.read(made.table, [made.key]).select(side.alias("text"))

    refuse_changed_inputs([Corpus.of(made)])
    return Sentences(key_of(made, language), [made.name], Corpus.of(made).lines, texts)


def find_sentences(lake: Lake, name: str, direction: Direction, role: str | None) -> SliceRecord:
    """Of several language pairs that have the name, that of the direction is meant."""
    require_lake(lake)
    held = [made for each in ([role] if role else TABLES) for made in lake.state.of_table(TABLES[each])]
    held = [made for made in held if direction.source in made.key[0].split("-")]
    found = [made for made in held if made.key[1] == name]
    found = [made for made in found if made.key[0] in (direction.lang_pair, direction.source)] or found
    if not found:
        known = suggestion(name, sorted({made.key[1] for made in held}))
        raise UserError(f"The lake holds no pool, corpus or test set in {direction.source} named {name}. {known}")
    if len(found) > 1:
        kinds = " and a ".join(key_of(made, direction.source)[2] for made in found[:2])
        raise UserError(f"{name} is a {kinds}. Choose with --role and --langs.")
    return found[0]
