"""Finds an audit's items in the corpora as they are now."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.audit.audits import Audit, Item
from bitextlake.audit.labels import Judged
from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, find_corpus
from bitextlake.engine.rows import small_frame, to_arrow
from bitextlake.lake.lake import Lake

Texts = tuple[str, str]
Located = dict[Key, dict[str, int]]
"""By corpus: the `pair_id` of each item that it still has."""

_MOST_COPIES = 100


def pairs_with_text(lake: Lake, texts: Mapping[Key, Sequence[Texts]]) -> dict[Key, dict[Texts, list[int]]]:
    """By corpus and text: the ids of the first pairs that have it."""
    found: dict[Key, dict[Texts, list[int]]] = defaultdict(dict)
    columns = ["lang_pair", "corpus", "src", "tgt"]
    if wanted := [dict(zip(columns, (*key, *pair), strict=True)) for key in texts for pair in set(texts[key])]:
        frame = F.broadcast(small_frame(wanted, ", ".join(f"{name} STRING" for name in columns)))
        first = F.slice(F.array_sort(F.collect_list("pair_id")), 1, _MOST_COPIES).alias("ids")
        for row in to_arrow(
            lake.read("pairs", list(texts)).join(frame, columns, "semi").groupBy(*columns).agg(first)
        ).to_pylist():
            found[row["lang_pair"], row["corpus"]][row["src"], row["tgt"]] = row["ids"]
    return found


def corpora_of(lake: Lake, audit: Audit) -> list[Corpus]:
    """Those that the lake still holds."""
    names = [] if audit.details["population"] == "test" else audit.details["corpora"]
    return [corpus for name in names if (corpus := find_corpus(lake, (audit.lang_pair, name)))]


def locate_items(lake: Lake, audits: Sequence[Audit], judged: Mapping[Key, Sequence[Judged]]) -> Located:
    """A corpus that has changed is searched by text."""
    found: Located = defaultdict(dict)
    moved: dict[Key, list[Item]] = defaultdict(list)
    for audit in audits:
        for corpus in corpora_of(lake, audit):
            items = [each.item for each in judged[audit.made.key] if each.item["corpus"] == corpus.name]
            if audit.details["corpora"][corpus.name]["fingerprint"] == lake.state.fingerprint_of(
                corpus.slice_in("pairs")
            ):
                found[corpus.key] |= {item["item"]: item["pair_id"] for item in items}
            else:
                moved[corpus.key] += items
    places = pairs_with_text(
        lake, {key: [(item["src"], item["tgt"]) for item in items] for key, items in moved.items()}
    )
    for key, items in moved.items():
        found[key] |= {item["item"]: ids[0] for item in items if (ids := places[key].get((item["src"], item["tgt"])))}
    return found


def with_items(pairs: DataFrame, located: Located) -> DataFrame:
    """The pairs that are items, with `item` added."""
    rows = [
        dict(zip([*PAIR_KEY, "item"], (*key, n, item), strict=True))
        for key in located
        for item, n in located[key].items()
    ]
    return pairs.join(
        F.broadcast(small_frame(rows, "lang_pair STRING, corpus STRING, pair_id BIGINT, item STRING")), PAIR_KEY
    )
