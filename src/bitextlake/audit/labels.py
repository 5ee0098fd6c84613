"""The table `labels`. An annotator has a slice for the answers on the page, and one for those in files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bitextlake.audit.answers import Label
from bitextlake.audit.audits import Audit, Item, items_of, page_answers
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.engine.rows import to_arrow
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.state import SliceRecord

PAGE, FILE = "page", "file"


def label_slices(lake: Lake, audit: Audit) -> list[SliceRecord]:
    return [made for made in lake.state.of_table("labels") if made.key[:2] == audit.made.key]


def unanswered_remarks(lake: Lake, audit: Audit) -> list[tuple[str, Label]]:
    """The flags and comments on pairs that have no label from their annotator, each with that annotator."""
    return [(made.key[2], remark) for made in label_slices(lake, audit) for remark in _unanswered(made)]


def _unanswered(made: SliceRecord | None) -> list[Label]:
    return [Label.model_validate(remark) for remark in made.details.get("unanswered", [])] if made else []


def _slice(key: Key, answers: Mapping[str, Label]) -> SliceRecord:
    """A flag or comment on an unanswered pair is no label, so it goes into the details and makes no row."""
    content = [
        answers[item].model_dump(mode="json", exclude={"labelled_at"} if key[3] == FILE else None)
        for item in sorted(answers)
    ]
    unanswered = [answer for answer in content if not answer["label"]]
    details = {"labels": len(content) - len(unanswered), "unanswered": unanswered}
    return SliceRecord(table="labels", key=key, fingerprint=fingerprint(content), details=details)


def _add(pending: Pending, made: SliceRecord, answers: Mapping[str, Label], items: Sequence[Item]) -> None:
    places = {item["item"]: {name: item[name] for name in ("corpus", "pair_id")} for item in items}
    pending.add(made, (answer.model_dump() | places[item] for item, answer in answers.items() if answer.label))


def uncollected_answers(lake: Lake, audit: Audit) -> list[tuple[SliceRecord, dict[str, Label]]]:
    """The journals of `audit serve` that `labels` is behind, each as the slice that it would make."""
    changed = []
    for annotator in audit.details["annotators"]:
        answers = page_answers(lake, audit, annotator)
        if answers is None:  # A journal that is missing from a copy of the lake must not empty the table.
            continue
        made = _slice((*audit.made.key, annotator, PAGE), answers)
        if (answers or made.name in lake.state.slices) and not lake.state.holds(made):
            changed.append((made, answers))
    return changed


def collect_answers(lake: Lake, audits: Sequence[Audit]) -> None:
    """Brings `labels` up to date with the journals of `audit serve`."""
    due = [(audit, made, answers) for audit in audits for made, answers in uncollected_answers(lake, audit)]
    items, pending = items_of(lake, [audit for audit, _, _ in due]), Pending(lake)
    for audit, made, labels in due:
        _add(pending, made, labels, items[audit.made.key])
    pending.commit()


def add_labels(
    lake: Lake,
    pending: Pending,
    new: Mapping[Key, Mapping[str, Label]],
    items: Mapping[Key, Sequence[Item]],
    replace: bool,
) -> int:
    """By language pair, audit and annotator. Returns how many labels it changed.

    Earlier labels of other items stay. So does that of an item which now has only a flag or a comment.
    """
    held, changed = _stored(lake, [(*key, FILE) for key in new]), 0
    for key, labels in new.items():
        labelled = held[(*key, FILE)]
        before = {remark.item: remark for remark in _unanswered(lake.state.get("labels", (*key, FILE)))} | labelled
        after = {
            item: labelled[item].with_remarks_of(found) if item in labelled and not found.label else found
            for item, found in labels.items()
        }
        fresh = {item: found for item, found in after.items() if not found.says_the_same(before.get(item))}
        others = sum(item in labelled and labelled[item].label != fresh[item].label for item in fresh)
        if others and not replace:
            raise UserError(
                f"{key[2]} gave {others:,} of these {key[0]} pairs another label before. Is it the right annotator? "
                "If these are corrections, give --replace."
            )
        if fresh:
            _add(pending, _slice((*key, FILE), before | fresh), before | fresh, items[key[:2]])
        changed += sum(bool(labels[item].label) for item in fresh)
    return changed


def _stored(lake: Lake, keys: Sequence[Key]) -> dict[Key, dict[str, Label]]:
    found: dict[Key, dict[str, Label]] = defaultdict(dict)
    if keys := [key for key in keys if lake.state.get("labels", key)]:
        for row in to_arrow(lake.read("labels", keys)).to_pylist():
            found[row["lang_pair"], row["audit"], row["annotator"], row["channel"]][row["item"]] = Label(**row)
    return found


@dataclass(frozen=True)
class Judged:
    """An item, its labels by annotator, and the one of them that counts."""

    item: Item
    labels: dict[str, Label]
    picked: Label


def judged_items(
    lake: Lake, audits: Sequence[Audit], seed: int, items: Mapping[Key, Sequence[Item]] | None = None
) -> dict[Key, list[Judged]]:
    """The items that have a label. Of one annotator's two the later counts, and of two annotators' a seeded pick.

    A caller that has read the audits' `items` already can give them.
    """
    stored = _stored(lake, [made.key for audit in audits for made in label_slices(lake, audit)])
    labels: dict[Key, dict[str, Label]] = defaultdict(dict)
    everything = [(key, found) for key, each in stored.items() for found in each.values()]
    for key, found in sorted(everything, key=lambda entry: entry[1].labelled_at):
        labels[*key[:2], found.item][key[2]] = found

    def pick(item: Item, given: dict[str, Label]) -> Judged:
        return Judged(item, given, given[sorted(given)[int(fingerprint(seed, item["item"]), 16) % len(given)]])

    return {
        key: [pick(item, labels[*key, item["item"]]) for item in sample if (*key, item["item"]) in labels]
        for key, sample in (items or items_of(lake, audits)).items()
    }
