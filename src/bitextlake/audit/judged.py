"""An audit's items with their labels, from which its results and the quality scorer are made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitextlake.audit.answers import Label
from bitextlake.audit.audits import Audit, Item, items_of
from bitextlake.audit.estimates import weights_of
from bitextlake.audit.labels import stored_answers
from bitextlake.audit.tables import LABELS, AuditKey
from bitextlake.base.fingerprints import fingerprint
from bitextlake.lake import LakeReader
from bitextlake.text.buffers import Array


class Judged(NamedTuple):
    """An item, its labels by annotator, and the one of them that counts."""

    item: Item
    labels: dict[str, Label]
    picked: Label


class Sample(NamedTuple):
    """The labelled items of one corpus."""

    judged: list[Judged]
    good: Array
    strata: Array
    weights: Array


class JudgedAudit:
    """Of one annotator's two labels for an item the later counts, and of two annotators' a seeded pick."""

    def __init__(self, audit: Audit, items: Sequence[Item], answers: Iterable[tuple[str, Label]], seed: int) -> None:
        """Each of `answers` comes with its annotator."""
        labels: dict[str, dict[str, Label]] = defaultdict(dict)
        self.audit, self.items, self.judged = audit, items, list[Judged]()
        self.unanswered: list[tuple[str, Label]] = []
        """The flags and comments that came without a label."""
        for annotator, answer in sorted(answers, key=lambda entry: entry[1].labelled_at):
            if answer.label:
                labels[answer.item][annotator] = answer
            else:
                self.unanswered.append((annotator, answer))
        for item in items:
            if given := labels.get(item.item):
                picked = sorted(given)[int(fingerprint(seed, item.item), 16) % len(given)]
                self.judged.append(Judged(item, given, given[picked]))

    @cached_property
    def samples(self) -> dict[str, Sample]:
        """By corpus. One without a label is left out."""
        corpora, samples = self.audit.facts.corpora, {}
        by_corpus: dict[str, list[Judged]] = {name: [] for name in corpora}
        for each in self.judged:
            by_corpus[each.item.corpus].append(each)
        for name, judged in by_corpus.items():
            if judged:
                good = np.array([each.picked.label in self.audit.scheme.good for each in judged])
                strata = np.array([each.item.stratum for each in judged])
                samples[name] = Sample(judged, good, strata, weights_of(strata, corpora[name].sizes))
        return samples


def judged_audits(lake: LakeReader, audits: Sequence[Audit], seed: int) -> list[JudgedAudit]:
    items = items_of(lake, (audit.key for audit in audits))
    answers: dict[AuditKey, list[tuple[str, Label]]] = defaultdict(list)
    keys = [labels.key for audit in audits for labels in lake.all(LABELS, *audit.key)]
    for key, stored in stored_answers(lake, keys).items():
        answers[key.audit_key] += [(key.annotator, answer) for answer in stored.values()]
    return [JudgedAudit(audit, items[audit.key], answers[audit.key], seed) for audit in audits]
