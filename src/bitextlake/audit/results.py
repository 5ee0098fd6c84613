"""The step that makes the stored results of an audit from its labels."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bitextlake.audit.agreement import agreement, confusions
from bitextlake.audit.audits import Audit
from bitextlake.audit.estimates import estimate
from bitextlake.audit.judged import JudgedAudit, judged_audits
from bitextlake.audit.remarks import Remark, count_remarks, remarks_of
from bitextlake.audit.tables import (
    AUDIT_AGREEMENT,
    AUDIT_ITEMS,
    AUDIT_REMARKS,
    AUDIT_RESULTS,
    AUDIT_THRESHOLDS,
    LABELS,
    Share,
)
from bitextlake.audit.thresholds import thresholds_of
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.scores import PUBLISHER, score_inputs, scores_of
from bitextlake.corpus.tables import PAIRS, VERDICTS
from bitextlake.lake import AnyTarget, Inputs, LakeView, Output, Step, Table, Target
from bitextlake.scoring.quality.tables import QUALITY_MODELS

VERSION = 2
GOOD = "good"

_TABLES: list[Table[Any, Any]] = [AUDIT_RESULTS, AUDIT_AGREEMENT, AUDIT_THRESHOLDS, AUDIT_REMARKS]


class EstimateResults(Step[Any, Any]):
    """For the parts of one audit. Without `scorers`, each corpus gets thresholds for all that it has scores by."""

    def __init__(self, audits: Sequence[Audit], scorers: Sequence[str], seed: int, precision: float) -> None:
        self._audits, self._chosen, self._seed, self._precision = audits, list(scorers), seed, precision
        self._scorers: dict[CorpusKey, list[str]] = {}

    def plan(self, lake: LakeView) -> list[AnyTarget]:
        targets = []
        for audit in self._audits:
            corpora, inputs = audit.corpora(lake), [AUDIT_ITEMS.at(audit.key), LABELS.under(*audit.key)]
            for corpus in corpora:
                held = [name for name, scores in scores_of(lake, corpus).items() if not scores.stale]
                self._scorers[corpus.key] = scorers = self._chosen or [PUBLISHER, *held]
                inputs.append(VERDICTS.at(corpus.key) if audit.facts.population == "kept" else PAIRS.at(corpus.key))
                inputs += [name for scorer in scorers for name in score_inputs(lake, [corpus], scorer)]
            settings = [(VERSION, self._seed, self._precision, {c.name: self._scorers[c.key] for c in corpora})]
            model = [QUALITY_MODELS.at((audit.lang_pair,))]
            rows = sum(corpus.pairs for corpus in corpora) // len(_TABLES)  # One pass makes all the tables.
            targets += [Target(table, audit.key, inputs, settings, rows, also_reads=model) for table in _TABLES]
        return targets

    def compute(self, due: list[AnyTarget], inputs: Inputs) -> Iterator[Output]:
        keys, output = {target.key for target in due}, Output()
        audits = judged_audits(inputs, [audit for audit in self._audits if audit.key in keys], self._seed)
        thresholds, rows, remarks = thresholds_of(inputs, audits, self._scorers), dict[str, list[Any]](), {}
        for labelled in audits:
            key, scheme = labelled.audit.key, labelled.audit.scheme
            remarks[key] = remarks_of(labelled)
            rows[AUDIT_RESULTS.at(key)] = list(label_shares(labelled, remarks[key]))
            rows[AUDIT_AGREEMENT.at(key)] = [agreement(t, scheme, *names) for names, t in confusions(labelled).items()]
            rows[AUDIT_THRESHOLDS.at(key)] = thresholds[key.lang_pair]
            rows[AUDIT_REMARKS.at(key)] = count_remarks(remarks[key])
        for target in due:
            facts = target.table.facts(rows=rows[target.name], precision=self._precision)
            is_remarks = target.table is AUDIT_REMARKS  # Its facts only count its rows. The others' hold them.
            output.add(target, facts, map(Remark._asdict, remarks[target.key]) if is_remarks else map(dict, facts.rows))
        yield output


def label_shares(labelled: JudgedAudit, remarks: Sequence[Remark]) -> Iterator[Share]:
    """A pair has a flag if any annotator set it. A stratum that has no label yet is no part of `population`."""
    scheme, flagged = labelled.audit.scheme, {(remark.item, flag) for remark in remarks for flag in remark.flags}
    for corpus, (judged, good, strata, weights) in labelled.samples.items():
        hits = {GOOD: good}
        hits |= {label: np.array([each.picked.label == label for each in judged]) for label in scheme.labels}
        hits |= {flag: np.array([(each.item.item, flag) in flagged for each in judged]) for flag in scheme.flag_labels}
        sizes = {"labelled": len(judged), "population": round(weights.sum())}
        # With every pair labelled, nothing is left to chance. An imported file only stands for a larger corpus.
        is_whole = not labelled.audit.facts.imported and sizes["labelled"] == sizes["population"]
        for label, has_it in hits.items():
            share, low, high = estimate(has_it, strata, weights)
            ends = {"ci_low": share if is_whole else low, "ci_high": share if is_whole else high}
            yield Share(corpus=corpus, label=label, count=int(has_it.sum()), share=share, **ends, **sizes)
