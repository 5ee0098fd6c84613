"""An audit's part for one language pair, and its items. It is human work, so it never goes stale."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from bitextlake.audit.answers import Label, journal_entries
from bitextlake.audit.scheme import Scheme
from bitextlake.audit.tables import AUDIT_ITEMS, AuditFacts, AuditKey
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.corpora import Corpus, find_corpus, require_lake
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.storage.location import Location
from bitextlake.lake import LakeReader, LakeView, Slice

FOLDER = "audits"


class Item(NamedTuple):
    """A row of `audit_items`."""

    item: str
    corpus: str
    pair_id: int
    src: str
    tgt: str
    stratum: int = 0
    annotators: Sequence[str] = ()


@dataclass(frozen=True)
class Audit:
    lang_pair: str
    name: str
    fingerprint: str
    facts: AuditFacts

    @classmethod
    def of(cls, items: Slice[AuditKey, AuditFacts]) -> Self:
        return cls(*items.key, items.fingerprint, items.facts)

    @property
    def key(self) -> AuditKey:
        return AuditKey(self.lang_pair, self.name)

    @property
    def scheme(self) -> Scheme:
        return self.facts.scheme

    def corpora(self, lake: LakeView) -> list[Corpus]:
        """Those that the lake still holds."""
        names = () if self.facts.population == "test" else self.facts.corpora
        return [corpus for name in names if (corpus := find_corpus(lake, (self.lang_pair, name)))]

    def folder(self, lake: LakeView) -> Location:
        """For what `audit serve` reads and writes."""
        return lake.root / FOLDER / self.name / f"{self.lang_pair}.{self.fingerprint[:8]}"

    def batch_file(self, lake: LakeView, annotator: str) -> Location:
        return self.folder(lake) / f"{annotator}.items.json"

    def journal_file(self, lake: LakeView, annotator: str) -> Location:
        """It has a line of JSON for each change, and an item's last line counts."""
        return self.folder(lake) / f"{annotator}.answers.jsonl"

    def page_answers(self, lake: LakeView, annotator: str) -> dict[str, Label] | None:
        """The items that have a label, a flag or a comment. None if the lake has no journal for the annotator."""
        if not (journal := self.journal_file(lake, annotator)).exists():
            return None
        latest = {entry.item: entry for entry in journal_entries(journal.read_bytes())}
        return {item: entry for item, entry in latest.items() if entry.label or entry.has_remark}

    def __str__(self) -> str:
        return f"{self.name} ({self.lang_pair})"


def all_audits(lake: LakeView, lang_pair: str | None = None) -> list[Audit]:
    return [Audit.of(items) for items in lake.all(AUDIT_ITEMS, *filter(None, [lang_pair]))]


def find_audit(lake: LakeView, key: AuditKey) -> Audit | None:
    return Audit.of(items) if (items := lake.get(AUDIT_ITEMS, key)) else None


def select_audits(lake: LakeView, name: str | None, lang_pair: str | None, several: bool = False) -> list[Audit]:
    """The parts of one audit, which need not be named if it is the only one."""
    require_lake(lake)
    held = all_audits(lake, lang_pair)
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


def check_scheme(lake: LakeView, name: str, scheme: Scheme, lang_pairs: Collection[str] = ()) -> None:
    """All language pairs of an audit have one scheme. Those named are about to be replaced."""
    for audit in (each for each in all_audits(lake) if each.name == name and each.lang_pair not in lang_pairs):
        if any(getattr(audit.scheme, part) != getattr(scheme, part) for part in ("labels", "flag_labels", "good")):
            raise UserError(f"The audit {audit} has another scheme. Give another --audit.")


def item_id(*parts: object) -> str:
    """It tells an annotator nothing, and no spreadsheet takes it for a number."""
    return f"i{fingerprint(*parts)[:12]}"


def items_of(lake: LakeReader, keys: Iterable[AuditKey]) -> dict[AuditKey, list[Item]]:
    items: dict[AuditKey, list[Item]] = {key: [] for key in keys}
    for row in to_arrow(lake.read(AUDIT_ITEMS, items)).sort_by("item").to_pylist() if items else []:
        items[AuditKey(row["lang_pair"], row["audit"])].append(Item(*(row[name] for name in Item._fields)))
    return items


def batch_of(items: Sequence[Item], annotator: str) -> list[Item]:
    """An annotator's items, in an order of their own."""
    own = (item for item in items if annotator in item.annotators)
    return sorted(own, key=lambda item: fingerprint(annotator, item.item))
