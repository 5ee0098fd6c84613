"""Makes the table `labels`. An annotator has a slice for the answers on the page, and one for those in files."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from bitextlake.audit.answers import Label, count_labels
from bitextlake.audit.audits import Audit, Item, items_of
from bitextlake.audit.tables import AUDIT_ITEMS, LABELS, AuditKey, LabelFacts, LabelsKey
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.engine.rows import to_arrow
from bitextlake.lake import Inputs, LakeReader, LakeView, Output, Step, Target

PAGE, FILE = "page", "file"

Answers = dict[str, Label]
"""By item."""
LabelsTarget = Target[LabelsKey, LabelFacts]


def labels_given(lake: LakeView, audit: Audit) -> int:
    return sum(labels.facts.labels for labels in lake.all(LABELS, *audit.key))


def stored_answers(lake: LakeReader, keys: Collection[LabelsKey]) -> dict[LabelsKey, Answers]:
    """Of those slices that exist. Flags and comments on pairs without a label are included."""
    slices = filter(None, (lake.get(LABELS, key) for key in keys))
    answers = {labels.key: {remark.item: remark for remark in labels.facts.unanswered} for labels in slices}
    for row in to_arrow(lake.read(LABELS, answers)).to_pylist() if answers else []:
        answers[LabelsKey(*(row[name] for name in LabelsKey._fields))][row["item"]] = Label(**row)
    return answers


def labels_target(key: LabelsKey, answers: Answers | None = None) -> LabelsTarget:
    """It is known by its answers. While those have yet to be read, it is always due."""
    items = [AUDIT_ITEMS.at(key.audit_key)]
    if answers is None:
        return Target(LABELS, key, also_reads=items, is_due=True)
    left_out = {"labelled_at"} if key.channel == FILE else None
    content = [answers[item].model_dump(mode="json", exclude=left_out) for item in sorted(answers)]
    return Target(LABELS, key, also_reads=items, fingerprint=fingerprint(content))


def _add_answers(output: Output, key: LabelsKey, answers: Answers, items: Sequence[Item]) -> None:
    places = {item.item: {"corpus": item.corpus, "pair_id": item.pair_id} for item in items}
    rows = [answer.model_dump() | places[item] for item, answer in answers.items() if answer.label]
    unanswered = [answers[item] for item in sorted(answers) if not answers[item].label]
    output.add(labels_target(key, answers), LabelFacts(labels=len(rows), unanswered=unanswered), rows)


class CollectAnswers(Step[LabelsKey, LabelFacts]):
    """Brings `labels` up to date with the journals of `audit serve`."""

    keeps_results = True

    def __init__(self, audits: Sequence[Audit]) -> None:
        self._audits, self._answers = audits, dict[LabelsKey, Answers]()

    def plan(self, lake: LakeView) -> list[LabelsTarget]:
        for audit in self._audits:
            for annotator in audit.facts.annotators:
                key, answers = LabelsKey(*audit.key, annotator, PAGE), audit.page_answers(lake, annotator)
                # A journal that is missing from a copy of the lake must not empty the table.
                if answers is not None and (answers or lake.get(LABELS, key)):
                    self._answers[key] = answers
        return [labels_target(key, answers) for key, answers in self._answers.items()]

    def compute(self, due: list[LabelsTarget], inputs: Inputs) -> Iterator[Output]:
        output, items = Output(), items_of(inputs, (target.key.audit_key for target in due))
        for target in due:
            _add_answers(output, target.key, self._answers[target.key], items[target.key.audit_key])
        yield output


def uncollected_answers(lake: LakeView, audits: Sequence[Audit]) -> list[LabelsTarget]:
    return lake.due(CollectAnswers(audits).plan(lake))


class ImportLabels(Step[Any, Any]):
    """The base of the steps that take labels from files. One bad row stores nothing."""

    keeps_results = True

    def __init__(self, replace: bool) -> None:
        self._replace = replace
        self.read: dict[LabelsKey, int] = {}
        """How many labels the files had."""
        self.changed = 0
        """How many of them were new or different."""

    def _with_labels(
        self, output: Output, inputs: Inputs, new: Mapping[LabelsKey, Answers], items: Mapping[AuditKey, list[Item]]
    ) -> Output:
        """Earlier labels of other items stay. So does that of an item which now has only a flag or a comment."""
        held = stored_answers(inputs, new)
        for key, answers in new.items():
            before = held.get(key, {})
            labelled = {item: answer for item, answer in before.items() if answer.label}
            after = {
                item: labelled[item].with_remarks_of(answer) if item in labelled and not answer.label else answer
                for item, answer in answers.items()
            }
            fresh = {
                item: now for item, now in after.items() if not (item in before and now.says_the_same(before[item]))
            }
            relabelled = sum(item in labelled and labelled[item].label != fresh[item].label for item in fresh)
            if relabelled and not self._replace:
                raise UserError(
                    f"{key.annotator} gave {relabelled:,} of these {key.lang_pair} pairs another label before. "
                    "Is it the right annotator? If these are corrections, give --replace."
                )
            if fresh:
                _add_answers(output, key, before | fresh, items[key.audit_key])
            self.read[key] = count_labels(answers)
            self.changed += sum(bool(answers[item].label) for item in fresh)
        return output
