"""An annotator's batch as a spreadsheet or as a file for KEOPS, and back."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from bitextlake.audit.answers import MAX_COMMENT, Label
from bitextlake.audit.audits import Item
from bitextlake.audit.judged import JudgedAudit
from bitextlake.audit.scheme import Scheme
from bitextlake.base.errors import UserError
from bitextlake.base.languages import english_name
from bitextlake.corpus.files.finding import InputFile
from bitextlake.formats import tsv
from bitextlake.formats.field_reader import FieldRecord, read_fields
from bitextlake.formats.fields import Fields
from bitextlake.formats.recognition import format_of
from bitextlake.formats.xlsx import workbook
from bitextlake.text.normalise import safe

FAILED_WIDTHS = {"id": 7, "source": 60, "translation": 60, "earlier translation": 60, "labels": 8, "comments": 30}

_COMPARED = 30_000  # A cell holds little more.
_YES = {"x", "y", "yes", "1", "1.0", "true", "✓", "✔"}
_NO = {"", "n", "no", "0", "0.0", "false", "-"}
_HEADERS = {
    "id": ["id", "item"],
    "source": ["source", "source_text"],
    "target": ["target", "target_1", "target_text"],
    "label": ["label", "evaluation"],
    "comment": ["comment", "comments"],
    "details": ["evaluation_details"],
}


def as_sheet(batch: Sequence[Item], scheme: Scheme, direction: str) -> bytes:
    widths = {"id": 15, "source": 60, "target": 60, "label": 8, **dict.fromkeys(scheme.flag_labels, 6), "comment": 30}
    rows = ([item.item, item.src, item.tgt, *[""] * (len(widths) - 3)] for item in batch)
    languages = "The source should be {}, and the target {}.".format(*map(english_name, direction.split("-")))
    instructions = [["", "Instructions", scheme.instructions], ["", "Languages", languages]]
    groups = [(level.question, level.answers) for level in scheme.levels]
    if scheme.flags:
        groups.append(("Flags: put an x in their columns", scheme.flags))
    for heading, answers in groups:
        instructions += [["", "", ""], ["", heading, ""]]
        instructions += [[a.label, a.title, "\n".join([a.help, *(a.example or ())])] for a in answers if a.label]
    return workbook(widths, rows, {"label": scheme.labels}, instructions)


def for_keops(batch: Sequence[Item]) -> bytes:
    rows = [("Source text", "Target text"), *((item.src, item.tgt) for item in batch)]
    return "".join("\t".join(" ".join(text.split()) for text in row) + "\n" for row in rows).encode()


def failed_lines(labelled: JudgedAudit) -> list[list[str]]:
    """The rows of a sheet with the columns `FAILED_WIDTHS`. A line fails if any annotator failed it."""
    rows = []
    for item, answers, _ in sorted(labelled.judged, key=lambda each: each.item.pair_id):
        labels = [str(answer.label) for answer in answers.values()]
        if not set(labels) <= set(labelled.audit.scheme.good):
            comments = " ".join(answer.comment for answer in answers.values()).strip()
            rows.append([str(item.pair_id), item.src, "", item.tgt, ", ".join(labels), comments])
    return rows


def returned_fields(scheme: Scheme, chosen: Mapping[str, str | None], required: Sequence[str]) -> Fields:
    wanted = _HEADERS | {f"flag {flag.label}": sorted(flag.spellings) for flag in scheme.flags}
    return Fields(wanted, required, chosen, has_margin=True)


def returned_rows(
    file: InputFile, scheme: Scheme, chosen: Mapping[str, str | None], kind: str | None
) -> list[FieldRecord]:
    # Every row is matched with its text, so a wrong guess about quotes cannot pass unseen.
    is_quoted = not kind and format_of(file) == "tsv" and tsv.starts_quoted(tsv.first_rows(file))
    fields = returned_fields(scheme, chosen, ["source", "target", "label"])
    return list(read_fields(file, fields, "csv" if is_quoted else kind))


def compared(source: str, target: str) -> tuple[str, str]:
    """What a returned row and its item have in common."""
    return safe(source)[:_COMPARED], safe(target)[:_COMPARED]


def labels_in(rows: Sequence[FieldRecord], name: str, batch: Sequence[Item], scheme: Scheme) -> dict[str, Label]:
    """Rows are matched by their text. Of items with the same text, the id or else the order tells which is meant."""
    waiting: dict[tuple[str, str], list[str]] = defaultdict(list)
    for item in batch:
        waiting[compared(item.src, item.tgt)].append(item.item)
    labels, ids = {}, {item.item for item in batch}
    for number, row in rows:
        where, texts, given = f"{name}:{number}", compared(row["source"], row["target"]), row.get("id", "").strip()
        if not any(texts) and given not in ids:  # Such as a sum or a remark under the table.
            continue
        if texts not in waiting or (given and waiting[texts] and given not in waiting[texts]):
            raise UserError(
                f"{where} is not one of this annotator's pairs. Was it changed? It starts {texts[0][:40]!r}."
            )
        if not waiting[texts]:
            raise UserError(f"{where} repeats an earlier row.")
        waiting[texts].remove(item_id := given or waiting[texts][0])
        if label := label_of(item_id, row, scheme, where):
            labels[item_id] = label
    return labels


def label_of(item: str, row: Mapping[str, str], scheme: Scheme, where: str) -> Label | None:
    """None for a row with no label, no flag and no comment."""
    label, comment = scheme.label_in(row["label"], where), row.get("comment", "").strip()[:MAX_COMMENT]
    answer = Label(item=item, label=label, flags=_flags(row, scheme, where), comment=comment)
    return answer if answer.label or answer.has_remark else None


def _flags(row: Mapping[str, str], scheme: Scheme, where: str) -> list[str]:
    details, flags = dict(re.findall(r"(\w+): *(\w+)", row.get("details", "").casefold())), []
    for flag in scheme.flags:
        cell = row.get(f"flag {flag.label}", "").strip().casefold()
        if cell not in _YES | _NO | flag.spellings:
            raise UserError(f"{where} has {cell[:30]!r} under {flag.label}. Put an x there, or nothing.")
        if cell not in _NO or any(details.get(name) in _YES for name in flag.spellings):
            flags.append(str(flag.label))
    return flags
