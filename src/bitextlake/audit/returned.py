"""Takes in the files that annotators send back for a sample."""

import re
from collections import defaultdict
from collections.abc import Sequence

from bitextlake.audit.answers import Label, count_labels
from bitextlake.audit.audits import Audit, items_of
from bitextlake.audit.labels import add_labels
from bitextlake.audit.sampling import batch_of
from bitextlake.audit.sheets import labels_in, overlap, returned_rows
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.keys import Key
from bitextlake.base.progress import note
from bitextlake.corpus.files.finding import InputFile
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending


def import_returned(
    lake: Lake,
    audits: Sequence[Audit],
    files: Sequence[InputFile],
    annotator: str | None,
    label_col: str | None,
    kind: str | None,
    replace: bool,
) -> tuple[dict[Key, int], int]:
    """Returns the labels that were read for each annotator, and how many were new. One bad row stores nothing."""
    known = sorted({name for audit in audits for name in audit.details["annotators"]})
    if not known:
        raise UserError(f"{audits[0].name} is not a sample. To import a labelled file, give --corpus.")
    if annotator and annotator not in known:
        raise UserError(f"The audit has no annotator {annotator}. {suggestion(annotator, known)}")
    read = [(file, returned_rows(file, audits[0].scheme, {"label": label_col}, kind)) for file in files]
    items, found = items_of(lake, audits), defaultdict[Key, dict[str, Label]](dict)
    batches = {
        (*a.made.key, name): batch_of(items[a.made.key], name) for a in audits for name in a.details["annotators"]
    }
    for file, rows in read:
        named = [annotator] if annotator else [name for name in known if _has_word(file.name, name)]
        if len(named) != 1 and len(known) > 1:
            raise UserError(f"The name of {file.name} does not tell whose it is. Give --annotator: {', '.join(known)}.")
        key = max(
            (key for key in batches if key[2] == (named or known)[0]), key=lambda key: overlap(rows, batches[key])
        )
        labels = labels_in(rows, file.name, batches[key], audits[0].scheme)
        if not count_labels(labels):
            note(f"{file.name} has no label yet.")
        for item, label in labels.items():
            earlier = found[key].get(item, label)
            if earlier.label and label.label and earlier.label != label.label:
                raise UserError(f"{file.name} and an earlier file give {key[2]}'s item {item} different labels.")
            found[key][item] = earlier.with_remarks_of(label) if earlier.label else label.with_remarks_of(earlier)
    changed = add_labels(lake, pending := Pending(lake), found, items, replace)
    pending.commit()
    return {key: count_labels(labels) for key, labels in found.items()}, changed


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text, re.IGNORECASE))
