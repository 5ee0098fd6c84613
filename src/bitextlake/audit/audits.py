"""An audit's part for one language pair. It is human work, so it has no inputs and never goes stale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bitextlake.audit.answers import Label, journal_entries
from bitextlake.audit.scheme import Scheme
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.corpora import require_lake
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.storage.location import Location
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord

FOLDER = "audits"
MAX_ITEMS = 200_000

Item = dict[str, Any]
"""A row of `audit_items`."""


@dataclass(frozen=True)
class Audit:
    """Its slice's details:

    - `population` is released, kept or test, and `imported` whether the items came with their labels;
    - `corpora` has each one's `fingerprint` when it was sampled, and the `sizes` of its strata;
    - `annotators` has the number of items that each was given.
    """

    made: SliceRecord

    @property
    def lang_pair(self) -> str:
        return self.made.key[0]

    @property
    def name(self) -> str:
        return self.made.key[1]

    @property
    def details(self) -> dict[str, Any]:
        return self.made.details

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme.model_validate(self.details["scheme"])

    def folder(self, lake: Lake) -> Location:
        """For what `audit serve` reads and writes."""
        return lake.root / FOLDER / self.name / f"{self.lang_pair}.{self.made.fingerprint[:8]}"

    def __str__(self) -> str:
        return f"{self.name} ({self.lang_pair})"


def all_audits(lake: Lake) -> list[Audit]:
    return list(map(Audit, lake.state.of_table("audit_items")))


def select_audits(lake: Lake, name: str | None, lang_pair: str | None, several: bool = False) -> list[Audit]:
    """The parts of one audit, which need not be named if it is the only one."""
    require_lake(lake)
    held = [audit for audit in all_audits(lake) if lang_pair in (None, audit.lang_pair)]
    names, scope = sorted({audit.name for audit in held}), f"{lang_pair} audit" if lang_pair else "audit"
    if not held:
        raise UserError(f"The lake holds no {scope}. Start one with `audit sample` or `audit import --corpus`.")
    if name and name not in names:
        raise UserError(f"The lake holds no {scope} named {name}. {suggestion(name, names)}")
    if not (name or several) and len(names) > 1:
        raise UserError(f"There are the audits {' and '.join(names)}. Choose with --audit.")
    return [audit for audit in held if name in (None, audit.name)]


def default_name(scheme: str) -> str:
    return re.sub(r"[^\w+-]+", "_", scheme.rpartition("/")[2].partition(".")[0]).strip("_")[:64] or "audit"


def check_scheme(lake: Lake, name: str, scheme: Scheme, lang_pairs: Sequence[str] = ()) -> None:
    """All language pairs of an audit have one scheme. Those named are about to be replaced."""
    for audit in (each for each in all_audits(lake) if each.name == name and each.lang_pair not in lang_pairs):
        if any(getattr(audit.scheme, part) != getattr(scheme, part) for part in ("labels", "flag_labels", "good")):
            raise UserError(f"The audit {audit} has another scheme. Give another --audit.")


def item_id(*parts: object) -> str:
    """It tells an annotator nothing, and no spreadsheet takes it for a number."""
    return f"i{fingerprint(*parts)[:12]}"


def items_of(lake: Lake, audits: Sequence[Audit]) -> dict[tuple[str, ...], list[Item]]:
    found: dict[tuple[str, ...], list[Item]] = {audit.made.key: [] for audit in audits}
    for row in to_arrow(lake.read("audit_items", list(found))).sort_by("item").to_pylist() if found else []:
        found[row["lang_pair"], row["audit"]].append(row)
    return found


def batch_file(lake: Lake, audit: Audit, annotator: str) -> Location:
    return audit.folder(lake) / f"{annotator}.items.json"


def journal_file(lake: Lake, audit: Audit, annotator: str) -> Location:
    """It has a line of JSON for each change, and an item's last line counts."""
    return audit.folder(lake) / f"{annotator}.answers.jsonl"


def page_answers(lake: Lake, audit: Audit, annotator: str) -> dict[str, Label] | None:
    """The items that have a label, a flag or a comment. None if the lake has no journal for the annotator."""
    journal = journal_file(lake, audit, annotator)
    if not journal.exists():
        return None
    latest = {entry.item: entry for entry in journal_entries(journal.read_bytes())}
    return {item: entry for item, entry in latest.items() if entry.label or entry.has_remark}
