"""From labels to the stored results of an audit."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bitextlake.audit.agreement import agreement, confusions
from bitextlake.audit.audits import Audit, items_of
from bitextlake.audit.estimates import estimate, weights_of
from bitextlake.audit.labels import Judged, judged_items
from bitextlake.audit.locating import corpora_of, locate_items, with_items
from bitextlake.audit.remarks import Remark, count_remarks, remarks_of
from bitextlake.audit.thresholds import add_volumes, precisions
from bitextlake.base.keys import Key
from bitextlake.base.progress import note
from bitextlake.corpus.choosing.pairs import kept_pairs
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.scores import PUBLISHER, score_inputs, scores_of, with_score
from bitextlake.corpus.verdicts import refuse_stale, settle
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import size_session
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.state import SliceRecord
from bitextlake.scoring.quality.store import held_out_scores
from bitextlake.text.buffers import Array

VERSION = 2
GOOD = "good"


class Sample(NamedTuple):
    """The labelled items of one corpus."""

    judged: list[Judged]
    good: Array
    strata: Array
    weights: Array


def samples_of(audit: Audit, judged: Sequence[Judged]) -> dict[str, Sample]:
    samples = {}
    for corpus, about in audit.details["corpora"].items():
        if found := [each for each in judged if each.item["corpus"] == corpus]:
            strata = np.array([each.item["stratum"] for each in found])
            weights = weights_of(strata, {int(stratum): size for stratum, size in about["sizes"].items()})
            samples[corpus] = Sample(
                found, np.array([e.picked.label in audit.scheme.good for e in found]), strata, weights
            )
    return samples


class Results:
    def __init__(
        self, lake: Lake, audits: Sequence[Audit], scorers: Sequence[str], seed: int, precision: float
    ) -> None:
        self._lake, self._audits, self._seed, self._precision = lake, audits, seed, precision
        self._scorers: dict[Key, list[str]] = {}
        self._inputs: dict[Key, list[str]] = defaultdict(list)
        for audit in audits:
            corpora, inputs = corpora_of(lake, audit), self._inputs[audit.made.key]
            inputs += [audit.made.name, f"labels/{audit.lang_pair}/{audit.name}/"]
            if audit.details["population"] == "kept":
                refuse_stale(lake.state, corpora)
                settle(lake, corpora)
            for corpus in corpora:
                held = [name for name, made in scores_of(lake.state, corpus).items() if not made.stale]
                self._scorers[corpus.key] = list(scorers or [PUBLISHER, *held])
                inputs.append(corpus.slice_in("verdicts" if audit.details["population"] == "kept" else "pairs"))
                inputs += [
                    name for scorer in self._scorers[corpus.key] for name in score_inputs(lake.state, [corpus], scorer)
                ]

    def run(self) -> bool:
        """Returns whether any were not up to date."""
        lake, pending = self._lake, Pending(self._lake)
        due = [audit for audit in self._audits if not lake.state.holds(self._plan("audit_results", audit))]
        if not due:
            return False
        size_session(sum(corpus.pairs for audit in due for corpus in corpora_of(lake, audit)))
        items = items_of(lake, due)
        judged = judged_items(lake, due, self._seed, items)
        samples = {audit.made.key: samples_of(audit, judged[audit.made.key]) for audit in due}
        thresholds = self._thresholds(due, judged, samples)
        for audit in due:
            tables = confusions(judged[audit.made.key], audit.scheme)
            remarks = remarks_of(lake, audit, items[audit.made.key], judged[audit.made.key])
            rows = {
                "audit_results": [
                    row for item in samples[audit.made.key].items() for row in label_shares(audit, *item, remarks)
                ],
                "audit_agreement": [
                    {"first": a, "second": b} | agreement(t, audit.scheme) for (a, b), t in tables.items()
                ],
                "audit_thresholds": thresholds[audit.lang_pair],
            }
            for table, found in rows.items():
                made = self._plan(table, audit)
                made.details = {"rows": found, "precision": self._precision}
                pending.add(made, found)
            made = self._plan("audit_remarks", audit)
            made.details = {"rows": count_remarks(remarks)}
            pending.add(made, remarks)
        pending.commit()
        return True

    def _plan(self, table: str, audit: Audit) -> SliceRecord:
        scorers = {key[1]: names for key, names in self._scorers.items() if key[0] == audit.lang_pair}
        settings = (VERSION, self._seed, self._precision, scorers)
        return self._lake.state.plan(table, audit.made.key, self._inputs[audit.made.key], settings)

    def _thresholds(
        self, audits: Sequence[Audit], judged: dict[Key, list[Judged]], samples: dict[Key, dict[str, Sample]]
    ) -> dict[str, list[dict[str, Any]]]:
        lake, found = self._lake, defaultdict[str, list[dict[str, Any]]](list)
        located = locate_items(lake, audits, judged)
        groups: dict[tuple[str, str], list[Corpus]] = defaultdict(list)
        for audit in audits:
            for corpus in (corpus for corpus in corpora_of(lake, audit) if located[corpus.key]):
                for scorer in self._scorers[corpus.key]:
                    groups[scorer, audit.details["population"]].append(corpus)
        for (scorer, population), corpora in groups.items():
            pairs = kept_pairs(lake, corpora) if population == "kept" else lake.read("pairs", keys_of(corpora))
            everything = with_score(lake, pairs, corpora, scorer, "score")
            stored = to_arrow(with_items(everything, located).select("lang_pair", "item", "score")).to_pydict().values()
            scores, rows = {(pair, item): score for pair, item, score in zip(*stored, strict=True)}, {}
            for corpus in corpora:
                sample, is_predicted = (
                    samples[corpus.lang_pair, audits[0].name][corpus.name],
                    _is_predicted(lake, corpus, scorer),
                )
                # A scorer that learned from these very labels is judged by its cross-validated scores.
                own = held_out_scores(lake, corpus, scorer) if is_predicted else {}
                if own is None:
                    note(f"The {scorer} scores of {corpus} are from an earlier fit. For thresholds, run `score` again.")
                    continue
                values = [
                    own.get(e.item["item"], scores.get((corpus.lang_pair, e.item["item"]))) for e in sample.judged
                ]
                if curve := precisions(np.array(values, float), *sample[1:]):
                    rows[corpus.key] = [
                        row | {"corpus": corpus.name, "scorer": scorer, "predicted": is_predicted} for row in curve
                    ]
            if rows:
                add_volumes(everything, rows)
            for key, curve in rows.items():
                found[key[0]] += curve
        return found


def _is_predicted(lake: Lake, corpus: Corpus, scorer: str) -> bool:
    return scorer != PUBLISHER and bool(scores_of(lake.state, corpus)[scorer].details.get("predicted_by"))


def label_shares(audit: Audit, corpus: str, sample: Sample, remarks: Sequence[Remark]) -> list[dict[str, Any]]:
    """A pair has a flag if any annotator set it. A stratum that has no label yet is no part of `population`."""
    hits = {GOOD: sample.good}
    hits |= {label: np.array([each.picked.label == label for each in sample.judged]) for label in audit.scheme.labels}
    for flag in audit.scheme.flag_labels:
        flagged = {remark["item"] for remark in remarks if flag in remark["flags"]}
        hits[flag] = np.array([each.item["item"] in flagged for each in sample.judged])
    common = {"corpus": corpus, "labelled": len(sample.judged), "population": round(sample.weights.sum())}
    # With every pair labelled, nothing is left to chance. An imported file only stands for a larger corpus.
    is_whole = not audit.details["imported"] and len(sample.judged) == common["population"]
    rows = []
    for label, found in hits.items():
        share, low, high = estimate(found, sample.strata, sample.weights)
        ends = {"ci_low": share if is_whole else low, "ci_high": share if is_whole else high}
        rows.append(common | {"label": label, "count": int(found.sum()), "share": share} | ends)
    return rows
