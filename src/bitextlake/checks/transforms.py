"""Deciding on measured pairs: DataFrame in, DataFrame out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.ids import LINE_BITS
from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.checks.custom import TextRules
from bitextlake.checks.rule import BLOCKED_SITE, TextRule
from bitextlake.checks.rule_set import RuleSet
from bitextlake.checks.rules.scripts import shows_its_script
from bitextlake.checks.sites import Sites
from bitextlake.engine.base import Shipped
from bitextlake.engine.batches import Columns, map_batches, map_partitions, split_by
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.rows import small_frame
from bitextlake.engine.users_sql import condition_on
from bitextlake.text.lid.identifier import close_languages

BINS_PER_UNIT = 100
"""Ratios are counted in bins of their natural logarithm."""
PRIOR_PAIRS = 10


def usual_ratio(histogram: Mapping[int, int]) -> float:
    """The median, drawn toward 1 while there are few pairs. Lengths are weighted by script, so 1 is a fair guess."""
    if not (total := sum(histogram.values())):
        return 1.0
    median = np.quantile(list(histogram), 0.5, weights=list(histogram.values()), method="inverted_cdf")
    return math.exp(median / BINS_PER_UNIT * total / (total + PRIOR_PAIRS))


@dataclass
class Profile:
    """What the measurements say about a corpus as a whole."""

    swapped: int = 0
    in_order: int = 0
    ratios: Counter[int] = field(default_factory=Counter)
    scripts: tuple[Counter[str], Counter[str]] = field(default_factory=lambda: (Counter(), Counter()))
    """For each side, how many show each script."""


def profiles_of(checks: DataFrame) -> dict[Key, Profile]:
    """Pairs in the wrong language, copies and fragments say nothing about the usual length ratio."""
    wrong = [F.col(f"{side}_language") == "wrong" for side in ("src", "tgt")]
    right = [F.col(f"{side}_language") == "right" for side in ("src", "tgt")]
    source, target = (F.substring_index("lang_pair", "-", side) for side in (1, -1))
    crossed = (wrong[0] & (F.col("src_lang") == target)) | (wrong[1] & (F.col("tgt_lang") == source))
    in_order = right[0] | right[1]
    telling = ~wrong[0] & ~wrong[1] & (F.col("copied") < 1) & (F.least("src_letters", "tgt_letters") >= 10)
    ratio = F.when(telling, F.round(F.log(F.col("tgt_length") / F.col("src_length")) * BINS_PER_UNIT).cast("int"))
    shown = [_script_shown(checks, side) for side in ("src", "tgt")]
    counted = checks.groupBy("lang_pair", "corpus", ratio, *shown).agg(
        F.count("*"), F.count_if(crossed & ~in_order), F.count_if(in_order)
    )
    profiles: dict[Key, Profile] = defaultdict(Profile)
    for lang_pair, corpus, number, *scripts, count, swapped, ordered in counted.collect():
        profile = profiles[lang_pair, corpus]
        profile.swapped += swapped
        profile.in_order += ordered
        if number is not None:
            profile.ratios[number] += count
        for counts, script in zip(profile.scripts, scripts, strict=True):
            if script:
                counts[script] += count
    return profiles


def _script_shown(checks: DataFrame, side: str) -> Column:
    """Latin letters count only in a side that has no others, and that is no name or copy."""
    script = F.col(f"{side}_script")
    is_borrowed = (script == "Latn") & (F.col(f"{side}_non_latin").isNotNull() | (F.col("copied") >= 1))
    return F.when(~is_borrowed & shows_its_script(checks, side), script).alias(f"{side}_shown")


class FittingScripts(NamedTuple):
    """The scripts that are right for each side of one source of a corpus. Without any, the side is not checked."""

    lang_pair: str
    corpus: str
    ordinal: int
    src: Sequence[str]
    tgt: Sequence[str]


def with_script_fits(checks: DataFrame, sources: Sequence[FittingScripts]) -> DataFrame:
    """Adds `src_script_fits` and `tgt_script_fits`. Latin letters may outnumber those of the script that fits."""
    listed = [source._asdict() | {"src": " ".join(source.src), "tgt": " ".join(source.tgt)} for source in sources]
    if len({(source["src"], source["tgt"]) for source in listed}) == 1:
        rows = checks.withColumns({side: F.lit(listed[0][side]) for side in ("src", "tgt")})
    else:
        known = small_frame(listed, "lang_pair STRING, corpus STRING, ordinal BIGINT, src STRING, tgt STRING")
        numbered = checks.withColumn("ordinal", F.shiftright("pair_id", LINE_BITS))
        rows = F.broadcast(known).join(numbered, ["lang_pair", "corpus", "ordinal"], "inner")

    def fits(side: str) -> Column:
        fitting, script = F.col(side), F.coalesce(f"{side}_script", F.lit(""))
        beside = F.coalesce(f"{side}_non_latin", script)
        return ((fitting == "") | fitting.contains(script) | fitting.contains(beside)).alias(f"{side}_script_fits")

    return rows.select(*checks.columns, fits("src"), fits("tgt"))


def site_findings(pairs: DataFrame, sites: Shipped[Sites]) -> DataFrame:
    """The pairs that are `blocked` and, to show that it has URLs, a few others of each corpus."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for _, batch in split_by((rows for _, rows in split_by(batches, "lang_pair")), "corpus"):
            with_url, blocked = sites.value.find(batch["meta"])
            shown = blocked | (with_url & (np.cumsum(with_url) == 1))
            yield {name: batch[name].filter(shown) for name in PAIR_KEY} | {"blocked": blocked[shown]}

    return map_partitions(pairs.select(*PAIR_KEY, "meta"), run, f"{ddl_of(pairs.select(PAIR_KEY))}, blocked BOOLEAN")


def failures(
    checks: DataFrame,
    pairs: DataFrame,
    profiles: Mapping[Key, Profile],
    rules: RuleSet,
    sites: DataFrame | None = None,
) -> DataFrame:
    """The rows of `failures`. `pairs` is read only for the rules that need it, and `sites` are `site_findings`."""
    rows = checks
    if rules.sql:
        rows = rows.join(pairs, PAIR_KEY, "inner")
    conditions = {name: condition_on(rows, text, f"The rule {name}") for name, text in rules.sql.items()}
    on_text = [rule for rule in rules.built_in.values() if isinstance(rule, TextRule)]
    if on_text or rules.text.names:
        rows = rows.join(_text_failures(pairs, on_text, rules.text), PAIR_KEY, "left")
        conditions |= {name: F.col(f"fails_{name}") for name in rules.text.names}
    if sites is not None:
        rows = rows.join(sites.withColumnRenamed("blocked", f"fails_{BLOCKED_SITE}"), PAIR_KEY, "left")
        conditions[BLOCKED_SITE] = F.col(f"fails_{BLOCKED_SITE}")

    rows = _with_profiles(rows, profiles)
    conditions |= {name: rule.fails(rows) for name, rule in rules.built_in.items()}
    conditions = {name: conditions[name] for name in rules.names}
    reasons = F.array_compact(
        F.array(*(F.when(fails, name) for name, fails in conditions.items()), F.lit(None).cast("string"))
    )
    # Filtering by the list itself would build one for every pair.
    return rows.where(reduce(or_, conditions.values(), F.lit(False))).select(*PAIR_KEY, reasons.alias("reasons"))


def _with_profiles(rows: DataFrame, profiles: Mapping[Key, Profile]) -> DataFrame:
    """Adds what the rules know about each row's corpus. Several are joined, since a literal map is searched in turn."""
    corpora = []
    for (lang_pair, corpus), profile in profiles.items():
        source, target = lang_pair.split("-")
        known = {"usual_ratio": usual_ratio(profile.ratios), "close_languages": target in close_languages(source)}
        if len(profiles) == 1:
            return rows.withColumns({name: F.lit(value) for name, value in known.items()})
        corpora.append({"lang_pair": lang_pair, "corpus": corpus, **known})
    ddl = "lang_pair STRING, corpus STRING, usual_ratio DOUBLE, close_languages BOOLEAN"
    return F.broadcast(small_frame(corpora, ddl)).join(rows, ["lang_pair", "corpus"], "inner")


def _text_failures(pairs: DataFrame, built_in: Sequence[TextRule], text_rules: TextRules) -> DataFrame:
    def run(batch: pa.RecordBatch) -> Columns:
        failed = text_rules.apply(batch["src"], batch["tgt"])
        failed |= {rule.name: rule.apply(batch["src"], batch["tgt"]) for rule in built_in}
        any_failed = sum(failed.values()) > 0
        columns = {name: batch[name].filter(any_failed) for name in PAIR_KEY}
        return columns | {f"fails_{name}": flags[any_failed] for name, flags in failed.items()}

    names = [*text_rules.names, *(rule.name for rule in built_in)]
    ddl = ddl_of(pairs.select(PAIR_KEY)) + "".join(f", fails_{name} BOOLEAN" for name in names)
    return map_batches(pairs.select(*PAIR_KEY, "src", "tgt"), run, ddl)


class FailureCounts(NamedTuple):
    failed: int
    caught: dict[str, int]
    alone: dict[str, int]


def count_failures(failed: DataFrame, rules: list[str]) -> dict[Key, FailureCounts]:
    """For each corpus with any."""
    has = [F.array_contains("reasons", rule) for rule in rules]
    counts = [F.count_if(one) for one in has] + [F.count_if(one & (F.size("reasons") == 1)) for one in has]
    totals = failed.groupBy("lang_pair", "corpus").agg(F.count("*"), *counts)
    return {
        (lang_pair, corpus): FailureCounts(
            total, dict(zip(rules, rest[: len(rules)], strict=True)), dict(zip(rules, rest[len(rules) :], strict=True))
        )
        for lang_pair, corpus, total, *rest in totals.collect()
    }
