"""The step that draws the items of an audit, and deals them out to annotators."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.audit.audits import Audit, Item, batch_of, check_scheme, default_name, find_audit, item_id
from bitextlake.audit.options import SampleOptions
from bitextlake.audit.scheme import load_scheme
from bitextlake.audit.tables import AUDIT_ITEMS, LABELS, AuditFacts, AuditKey, SampledCorpus
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.choosing.pairs import kept_pairs
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.files.handouts import was_handed_out
from bitextlake.corpus.scores import score_inputs, with_score
from bitextlake.corpus.tables import PAIRS, TESTSETS, VERDICTS
from bitextlake.engine.rows import to_arrow
from bitextlake.lake.inputs import Inputs
from bitextlake.lake.slices import Table, Target
from bitextlake.lake.step import Output, Step
from bitextlake.lake.view import LakeView
from bitextlake.methods.buckets import quantile_edges, with_bucket
from bitextlake.scoring.tables import BUCKETS
from bitextlake.testsets.goals import even_quotas

VERSION = 1
UNSCORED = -1


class DrawSample(Step[AuditKey, AuditFacts]):
    """A sample that has been handed out is never due again."""

    keeps_results = True

    def __init__(self, corpora: Sequence[Corpus], options: SampleOptions) -> None:
        self._options, self._scheme = options, load_scheme(options.scheme_name)
        self.name = options.audit or default_name(options.scheme_name)
        self._corpora: dict[str, list[Corpus]] = defaultdict(list)
        for corpus in corpora:
            self._corpora[corpus.lang_pair].append(corpus)
        deciding = options.model_dump(include=set(SampleOptions.model_fields) - {"langs", "audit", "scheme"})
        self._settings = fingerprint(deciding, self._scheme.model_dump())
        self._texts: Table[Any, Any] = TESTSETS if options.testset else PAIRS
        self._population: Table[Any, Any] = VERDICTS if options.pairs == "kept" else self._texts

    def plan(self, lake: LakeView) -> list[Target[AuditKey, AuditFacts]]:
        check_scheme(lake, self.name, self._scheme, self._corpora)
        targets, scorer = [], self._options.stratify
        for lang_pair, corpora in self._corpora.items():
            key, rows = AuditKey(lang_pair, self.name), sum(corpus.lines for corpus in corpora)
            inputs = [self._population.at(corpus.key) for corpus in corpora]
            inputs += score_inputs(lake, corpora, scorer) if scorer else []
            # Stale buckets are passed over, and not refused as an input would be.
            buckets = [BUCKETS.at((*c.key, scorer)) for c in corpora] if scorer and not self._options.strata else []
            versions = {name: lake.fingerprint_of(name) for name in (*inputs, *buckets)}
            content, is_due = fingerprint(VERSION, self._settings, versions), None
            if (before := find_audit(lake, key)) and _is_begun(lake, before):
                if before.facts.settings != self._settings:
                    raise UserError(f"The audit {before} has other options, and was handed out. Give another --audit.")
                is_due = False
            targets.append(Target(AUDIT_ITEMS, key, inputs, rows=rows, fingerprint=content, is_due=is_due))
        return targets

    def compute(self, due: list[Target[AuditKey, AuditFacts]], inputs: Inputs) -> Iterator[Output]:
        replaced = [audit for target in due if (audit := find_audit(inputs, target.key))]
        output, batches = Output(), {}
        for target in due:
            items, facts = self._draw(inputs, self._corpora[target.key.lang_pair])
            output.add(target, facts, map(Item._asdict, items))
            audit = Audit(*target.key, str(target.fingerprint), facts)
            batches |= {audit.batch_file(inputs, name): batch_of(items, name) for name in facts.annotators}

        def publish() -> None:
            for file, batch in batches.items():  # With no more than an annotator may see.
                file.write_bytes(json.dumps([{"item": i.item, "src": i.src, "tgt": i.tgt} for i in batch]).encode())

        output.publish = publish
        yield output
        for audit in replaced:
            audit.folder(inputs).delete()

    def _draw(self, inputs: Inputs, corpora: Sequence[Corpus]) -> tuple[list[Item], AuditFacts]:
        options, drawn, sampled = self._options, {}, {}
        for corpus in corpora:
            pairs, edges = self._in_strata(inputs, corpus)
            size = options.size or (corpus.lines if options.testset else 200)
            drawn[corpus.name], sizes = _draw(pairs, corpus.name, size, f"{self.name} {options.seed}")
            version = inputs.one(self._texts, corpus.key).fingerprint
            sampled[corpus.name] = SampledCorpus(fingerprint=version, sizes=sizes, edges=edges)
        annotators = options.annotator or ["first", "second"]
        items = list(_deal(drawn, annotators, options.shared))
        sources = {corpus.name: inputs.one(self._population, corpus.key) for corpus in corpora}
        return items, AuditFacts(
            scheme=self._scheme,
            direction=inputs.one(TESTSETS, corpora[0].key).facts.direction if options.testset else corpora[0].lang_pair,
            population="test" if options.testset else options.pairs,
            items=len(items),
            corpora=sampled,
            annotators={name: sum(name in item.annotators for item in items) for name in annotators},
            settings=self._settings,
            drawn_from={name: (source.name, source.fingerprint) for name, source in sources.items()},
        )

    def _in_strata(self, inputs: Inputs, corpus: Corpus) -> tuple[DataFrame, list[float]]:
        """The pairs with a `stratum`, and the edges between the strata: the stored buckets', or else quantiles."""
        options = self._options
        pairs = kept_pairs(inputs, [corpus]) if options.pairs == "kept" else inputs.read(self._texts, [corpus.key])
        if options.testset:
            pairs = pairs.withColumns({"pair_id": F.col("line"), "tgt": F.col("references")[0]})
        if not options.stratify:
            return pairs.withColumn("stratum", F.lit(0)), []
        pairs = with_score(inputs, pairs, [corpus], options.stratify, "score").withColumn("scope", F.lit(0))
        if not options.strata and (buckets := inputs.current(BUCKETS, (*corpus.key, options.stratify))):
            edges = buckets.facts.edges
        else:
            scored = pairs.where("score IS NOT NULL").select("scope", F.col("pair_id").alias("id"), "score")
            scored, count = inputs.checkpoint(scored)
            if not count:
                raise UserError("No pair has that score, so there is nothing to stratify by.")
            [edges] = quantile_edges(scored, [count], options.strata or 5, inputs.checkpoint)
        return with_bucket(pairs, {0: edges}).withColumn("stratum", F.coalesce("bucket", F.lit(UNSCORED))), edges


def _is_begun(lake: LakeView, audit: Audit) -> bool:
    was_served = any(file.name.endswith(".link") for file in audit.folder(lake).children())
    return bool(was_served or was_handed_out(lake, lake.one(AUDIT_ITEMS, audit.key)) or lake.all(LABELS, *audit.key))


def _draw(pairs: DataFrame, corpus: str, size: int, seed: str) -> tuple[list[Item], dict[int, int]]:
    """As many from each stratum. Also gives the strata's sizes. Only a few more than are wanted come to the driver."""
    sizes = dict(sorted(pairs.groupBy("stratum").count().collect()))
    if not sizes:
        raise UserError(f"{corpus} has no pair to sample.")
    if size < len(sizes):
        raise UserError(f"{corpus} has {len(sizes)} strata, so --size must be at least that.")
    quotas = {int(s): n for s, n in even_quotas({str(s): n for s, n in sizes.items()}, size).items()}
    rates = [F.lit(part) for s, n in quotas.items() for part in (s, (n + 8 * math.sqrt(n) + 30) / sizes[s])]
    ticket = F.xxhash64(F.lit(seed), F.lit(corpus), "pair_id") / 2.0**64 + 0.5
    drawn = pairs.select("pair_id", "src", "tgt", "stratum", ticket.alias("ticket"))
    drawn = drawn.where(F.col("ticket") <= F.element_at(F.create_map(*rates), F.col("stratum")))
    items, taken = [], Counter[int]()
    for row in to_arrow(drawn).sort_by("ticket").drop("ticket").to_pylist():
        taken[row["stratum"]] += 1
        if taken[row["stratum"]] <= quotas[row["stratum"]]:
            items.append(Item(item_id(seed, corpus, row["pair_id"], row["src"], row["tgt"]), corpus, **row))
    return items, sizes


def _deal(by_corpus: dict[str, list[Item]], annotators: Sequence[str], shared: int) -> Iterator[Item]:
    """The items with their `annotators`. The shared ones and each one's own are even over corpora and strata."""
    quotas, turn = even_quotas({name: len(items) for name, items in by_corpus.items()}, shared), 0
    for corpus, items in sorted(by_corpus.items()):
        for at, item in enumerate(sorted(items, key=lambda item: (item.stratum, item.item))):
            if (at + 1) * quotas[corpus] // len(items) > at * quotas[corpus] // len(items):
                yield item._replace(annotators=annotators)
            else:
                yield item._replace(annotators=[annotators[turn % len(annotators)]])
                turn += 1
