"""`bitextlake audit sample`"""

import json
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.options import SCHEME_HELP
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, Label, Metavar, Scope, ScorerName, comma_separated
from bitextlake.base.progress import note
from bitextlake.corpus.files.handouts import was_handed_out

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.audit.audits import Item
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord

VERSION = 1


class AuditSample(Scope, Job):
    """Draw a blind sample of pairs for people to label.

    Each annotator gets an even part of every corpus, shuffled, and some pairs go to all
    of them to measure agreement. A sample that anyone has begun on is never drawn again.
    """

    name = "audit sample"
    reads = ("pairs", "verdicts", "scores", "buckets", "testsets")
    writes = ("audit_items",)

    audit: Label | None = Field(None, description="A name for the audit. By default, that of its scheme.")
    scheme: Annotated[str, Metavar("NAME")] | None = Field(
        None, description=f"{SCHEME_HELP} By default paper, or cceval for a test set."
    )
    size: int | None = Field(
        None, ge=1, le=20_000, description="Pairs of each corpus. By default 200, or a whole test set."
    )
    annotator: Annotated[list[Label], BeforeValidator(comma_separated), Metavar("NAME")] = Field(
        [], max_length=50, description="Those of each language pair. By default two, named first and second."
    )
    shared: int = Field(200, ge=0, description="Pairs of each language pair that every annotator gets.")
    pairs: Literal["released", "kept"] = Field(
        "released", description="Sample all of a corpus's pairs, or the kept ones."
    )
    testset: CorpusName | None = Field(None, description="Audit this test set's translations, and not corpora.")
    stratify: ScorerName | None = Field(None, description="Take as many from each bucket of this scorer.")
    strata: int | None = Field(
        None, ge=2, le=50, description="Use so many quantiles. By default the stored buckets, or 5."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="With the audit's name, the seed of the sample.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.testset and (self.corpus or self.stratify or self.pairs == "kept"):
            raise ValueError("--testset does not go with --corpus, --stratify or --pairs")
        if self.strata and not self.stratify:
            raise ValueError("--strata goes with --stratify")
        if len({name.casefold() for name in self.annotator}) < len(self.annotator):
            raise ValueError("two annotators' names differ only in case")
        return self

    @property
    def _scheme_name(self) -> str:
        return self.scheme or ("cceval" if self.testset else "paper")

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.audit.scheme import load_scheme

        load_scheme(self._scheme_name)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.audit.audits import check_scheme, default_name
        from bitextlake.audit.scheme import load_scheme
        from bitextlake.base.display import table
        from bitextlake.corpus.corpora import refuse_changed_inputs, select_corpora, select_testsets
        from bitextlake.corpus.unfinished import refuse_unfinished
        from bitextlake.corpus.verdicts import refuse_stale

        lake, name, groups = runner.store, self.audit or default_name(self._scheme_name), defaultdict(list)
        corpora = (
            select_testsets(lake, self.testset, self.lang_pair)
            if self.testset
            else select_corpora(lake, self.lang_pair, self.corpus)
        )
        refuse_changed_inputs(corpora)
        refuse_unfinished(lake.state, [] if self.testset else corpora)
        if self.pairs == "kept":
            refuse_stale(lake.state, corpora)
            runner.settle(corpora)
        for corpus in corpora:
            groups[corpus.lang_pair].append(corpus)
        check_scheme(lake, name, load_scheme(self._scheme_name), list(groups))
        plans = [(self._plan(lake, (pair, name), found), found) for pair, found in groups.items()]
        due = [(made, found) for made, found in plans if self._is_due(lake, made)]
        for made, found in due:
            self._draw(lake, made, found)

        held = [lake.state.slices[made.name] for made, _ in plans]
        rows = [
            [m.key[0], m.details["items"], who, count] for m in held for who, count in m.details["annotators"].items()
        ]
        advice = f"Hand them out with `audit serve` or `audit export`, with --audit {name}."
        summary = table(["languages", "sampled", "annotator", "to label"], rows) + f"\n{advice}"
        return Outcome(summary, {"items": sum(made.details["items"] for made in held)}, not due)

    def _plan(self, lake: "Lake", key: tuple[str, str], corpora: list["Corpus"]) -> "SliceRecord":
        from bitextlake.audit.scheme import load_scheme
        from bitextlake.base.fingerprints import fingerprint
        from bitextlake.corpus.scores import score_inputs
        from bitextlake.lake.state import SliceRecord

        table = "testsets" if self.testset else "verdicts" if self.pairs == "kept" else "pairs"
        inputs = [corpus.slice_in(table) for corpus in corpora]
        if self.stratify:
            inputs += score_inputs(lake.state, corpora, self.stratify)
            inputs += [] if self.strata else [f"{corpus.slice_in('buckets')}/{self.stratify}" for corpus in corpora]
        scheme = load_scheme(self._scheme_name).model_dump()
        settings = fingerprint(self.model_dump(exclude={"lake", "langs", "audit", "scheme"}), scheme)
        content = fingerprint(VERSION, settings, {name: lake.state.fingerprint_of(name) for name in inputs})
        details: dict[str, Any] = {
            "settings": settings,
            "scheme": scheme,
            "imported": False,
            "population": "test" if self.testset else self.pairs,
        }
        details["drawn_from"] = {
            corpus.name: [name := corpus.slice_in(table), lake.state.fingerprint_of(name)] for corpus in corpora
        }
        return SliceRecord(table="audit_items", key=key, fingerprint=content, details=details)

    def _is_due(self, lake: "Lake", made: "SliceRecord") -> bool:
        from bitextlake.audit.audits import Audit
        from bitextlake.audit.labels import label_slices

        if not (before := lake.state.slices.get(made.name)) or lake.state.holds(made):
            return not before
        audit = Audit(before)
        was_served = any(file.name.endswith(".link") for file in audit.folder(lake).children())
        if not (was_served or was_handed_out(lake, before) or label_slices(lake, audit)):
            return True
        if before.details.get("settings") != made.details["settings"]:
            raise UserError(f"The audit {audit} has other options, and was handed out. Give another --audit.")
        note(f"The lake has changed since {audit} was handed out. The sample stays as it is.")
        return False

    def _draw(self, lake: "Lake", made: "SliceRecord", corpora: list["Corpus"]) -> None:
        from bitextlake.audit.audits import Audit, batch_file
        from bitextlake.audit.sampling import batch_of, deal
        from bitextlake.lake.lake import Change

        items, annotators = list["Item"](), self.annotator or ["first", "second"]
        made.details["corpora"] = {}
        for corpus in corpora:
            found, made.details["corpora"][corpus.name] = self._sample(lake, corpus, made.key[1])
            items += [item | made.columns for item in found]
        deal(items, annotators, self.shared)
        counts = Counter(name for item in items for name in item["annotators"])
        direction = (
            lake.state.slices[corpora[0].slice_in("testsets")].details["direction"] if self.testset else made.key[0]
        )
        made.details |= {
            "items": len(items),
            "annotators": {name: counts[name] for name in annotators},
            "direction": direction,
        }
        before = lake.state.slices.get(made.name)

        def publish() -> None:
            for name in annotators:
                batch_file(lake, Audit(made), name).write_bytes(json.dumps(batch_of(items, name)).encode())

        lake.commit([Change("audit_items", [made], lake.stage_rows("audit_items", items))], publish)
        if before:
            Audit(before).folder(lake).delete()

    def _sample(self, lake: "Lake", corpus: "Corpus", audit: str) -> tuple[list["Item"], dict[str, Any]]:
        from pyspark.sql import functions as F

        from bitextlake.audit.sampling import draw, with_strata
        from bitextlake.corpus.choosing.pairs import kept_pairs
        from bitextlake.corpus.scores import with_score
        from bitextlake.engine.session import size_session
        from bitextlake.lake.scratch import scratch_space

        size_session(corpus.lines)
        table, edges = "testsets" if self.testset else "pairs", list[float]()
        pairs = kept_pairs(lake, [corpus]) if self.pairs == "kept" else lake.read(table, [corpus.key])
        if self.testset:
            pairs = pairs.withColumns({"pair_id": F.col("line"), "tgt": F.col("references")[0]})
        with scratch_space(lake) as scratch:
            if self.stratify:
                buckets = None if self.strata else lake.state.get("buckets", (*corpus.key, self.stratify))
                stored = (
                    [row for row in buckets.details["rows"] if row["kind"] == "interval"]
                    if buckets and not buckets.stale
                    else []
                )
                edges = [*sorted(row["low"] for row in stored), *(row["high"] for row in stored[:1])]
                scored = with_score(lake, pairs, [corpus], self.stratify, "score")
                pairs, edges = with_strata(scored, edges, self.strata or 5, scratch)
            else:
                pairs = pairs.withColumn("stratum", F.lit(0))
            items, sizes = draw(
                pairs, corpus.name, self.size or (corpus.lines if self.testset else 200), f"{audit} {self.seed}"
            )
        return items, {"fingerprint": lake.state.fingerprint_of(corpus.slice_in(table)), "sizes": sizes, "edges": edges}


if __name__ == "__main__":
    submit(AuditSample)
