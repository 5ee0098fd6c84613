"""Finds the columns that a user's SQL names, and that are null throughout a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pyspark.sql import functions as F

from bitextlake.base.display import printable, some_of
from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import schemas
from bitextlake.corpus.scores import PUBLISHER
from bitextlake.corpus.tables import CHECKS, PAIRS
from bitextlake.engine.users_sql import names_in
from bitextlake.lake import LakeReader

NullColumns = dict[str, list[str]]
"""By the name of a condition."""


def null_columns(
    lake: LakeReader, keys: Sequence[CorpusKey], conditions: Mapping[str, str]
) -> dict[CorpusKey, NullColumns]:
    """For each corpus with any. It reads only the nullable columns that are named. The conditions must be valid."""
    named = {name: names_in(text, maps=["meta"]) for name, text in conditions.items()}
    empty = defaultdict[CorpusKey, set[str]](set)
    for table in (PAIRS, CHECKS):
        nullable = {column.name for column in schemas()[table.name].columns if not column.required}
        values = {
            label: F.col(column) if key is None else F.try_element_at(column, F.lit(key))
            for own in named.values()
            for label, (name, key) in own.items()
            if (column := "publisher_score" if name == PUBLISHER else name) in nullable
        }
        if values:
            counted = (
                lake.read(table, keys)
                .groupBy(*CorpusKey._fields)
                .agg(*(F.count(value).alias(f"filled_{at}") for at, value in enumerate(values.values())))
            )
            for lang_pair, corpus, *counts in counted.collect():
                empty[CorpusKey(lang_pair, corpus)] |= {label for label, n in zip(values, counts, strict=True) if not n}
    return {
        key: {name: sorted(labels & set(own)) for name, own in named.items() if labels & set(own)}
        for key, labels in empty.items()
        if labels
    }


def null_warnings(found: Iterable[tuple[object, NullColumns]]) -> list[str]:
    """From each corpus and its null columns, by the words for a condition. Corpora that agree share a line."""
    corpora = defaultdict[tuple[str, str], list[str]](list)
    for corpus, conditions in found:
        for condition, columns in conditions.items():
            for column in columns:
                corpora[condition, column].append(str(corpus))
    return [
        printable(f"Warning: {condition} uses {column}, which is null throughout {some_of(names)}. ")
        + "A comparison with null is never true."
        for (condition, column), names in corpora.items()
    ]
