"""Takes in the files that annotators send back for a sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bitextlake.audit.answers import count_labels
from bitextlake.audit.audits import Audit, batch_of, items_of
from bitextlake.audit.labels import FILE, Answers, ImportLabels, LabelsTarget, labels_target
from bitextlake.audit.options import ImportOptions
from bitextlake.audit.sheets import compared, labels_in, returned_rows
from bitextlake.audit.tables import LabelsKey
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.progress import note
from bitextlake.corpus.files.finding import data_files
from bitextlake.lake import Inputs, LakeView, Output


class ImportReturned(ImportLabels):
    def __init__(self, audits: Sequence[Audit], options: ImportOptions) -> None:
        super().__init__(options.replace)
        self._audits, self._options, self._files = audits, options, data_files(options.files, options.encoding)
        self._annotators = known = sorted({name for audit in audits for name in audit.facts.annotators})
        if not known:
            raise UserError(f"{audits[0].name} is not a sample. To import a labelled file, give --corpus.")
        if options.annotator and options.annotator not in known:
            raise UserError(f"The audit has no annotator {options.annotator}. {suggestion(options.annotator, known)}")

    def plan(self, lake: LakeView) -> list[LabelsTarget]:
        """Every annotator's, since only its pairs tell which language pair a file is of."""
        return [labels_target(LabelsKey(*a.key, name, FILE)) for a in self._audits for name in a.facts.annotators]

    def compute(self, due: list[LabelsTarget], inputs: Inputs) -> Iterator[Output]:
        scheme, options = self._audits[0].scheme, self._options
        files = [(f.name, returned_rows(f, scheme, {"label": options.label_col}, options.format)) for f in self._files]
        items, answers = items_of(inputs, (a.key for a in self._audits)), defaultdict[LabelsKey, Answers](dict)
        batches = {target.key: batch_of(items[target.key.audit_key], target.key.annotator) for target in due}
        owners = defaultdict(set)
        for key, batch in batches.items():
            for each in batch:
                owners[compared(each.src, each.tgt)].add(key)
        for name, rows in files:
            annotator = options.annotator or self._annotator_in(name)
            matches = Counter(key for _, row in rows for key in owners[compared(row["source"], row["target"])])
            key = max((key for key in batches if key.annotator == annotator), key=matches.__getitem__)
            labels = labels_in(rows, name, batches[key], scheme)
            if not count_labels(labels):
                note(f"{name} has no label yet.")
            for item, label in labels.items():
                earlier = answers[key].get(item, label)
                if earlier.label and label.label and earlier.label != label.label:
                    raise UserError(f"{name} and an earlier file give {annotator}'s item {item} different labels.")
                answers[key][item] = earlier.with_remarks_of(label) if earlier.label else label.with_remarks_of(earlier)
        yield self._with_labels(Output(), inputs, answers, items)

    def _annotator_in(self, file: str) -> str:
        known = self._annotators
        named = [name for name in known if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", file, re.IGNORECASE)]
        if len(named) != 1 and len(known) > 1:
            raise UserError(f"The name of {file} does not tell whose it is. Give --annotator: {', '.join(known)}.")
        return (named or known)[0]
