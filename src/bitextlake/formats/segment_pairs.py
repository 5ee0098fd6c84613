"""Pairs from two sides that are not both plain lines: FLORES+, WMT's SGML, or the two texts of WMT's XML."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO, Self

from bitextlake.base.errors import UserError
from bitextlake.formats.items import Entry, EntryReader
from bitextlake.formats.parallel import reader_for_lines
from bitextlake.formats.reader import Hints, Readable, Reader, Reason
from bitextlake.formats.segments import Segment, Side, in_order_of, lined_up
from bitextlake.formats.sides import is_lines, side_in
from bitextlake.formats.wmt import AS_REFERENCE, AS_SOURCE, WmtSide

_WMT_START = re.compile(rb"(?i)(<[?!][^>]*>\s*)*+<(dataset|mteval|srcset|refset|tstset|doc|seg)[\s>]")


def reader_for_sides(files: Sequence[Readable], hints: Hints) -> Reader:
    """For a source, a target, and perhaps a file of scores."""
    if hints.format == "text" or all(map(is_lines, files[:2])):
        return reader_for_lines(files, may_be_markup=hints.format == "text")
    if len(files) > 2:
        raise UserError(f"{files[2].name} has a score for each line, but {files[0].name} is not plain lines.")
    langs = hints.langs
    return SegmentReader(side_in(files[0], langs.source, AS_SOURCE), side_in(files[1], langs.target, AS_REFERENCE))


@dataclass(frozen=True)
class SegmentReader(EntryReader):
    """A pair's `line` is its number among the source's segments. The sides open their own files."""

    source: Side
    target: Side

    random_access = True

    def describe(self) -> str:
        source, target = self.source.describe(), self.target.describe()
        return f"a file for each side: {source}" + (f"; and {target}" if target != source else "")

    def further_references(self) -> list[Self]:
        return [replace(self, target=side) for side in self.target.further_references()]

    def entries(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Entry]:
        has_two_files = len(names) > 1
        for src, tgt in self._pairs():
            is_blank = has_two_files and not (src.text or tgt.text)
            reason = src.fault or tgt.fault or (Reason.BLANK if is_blank else Reason.NONE)
            raw = b"\n".join(side.raw or side.text.encode() for side in (src, tgt))
            file = int(has_two_files and not src.fault and bool(tgt.fault))
            meta = {name: cell for name, cell in {**tgt.meta, **src.meta}.items() if name != "text"}
            yield Entry(raw, src.text, tgt.text, meta or None, reason, file)

    def _pairs(self) -> Iterator[tuple[Segment, Segment]]:
        return lined_up(self.source, self.target)


@dataclass(frozen=True)
class WmtReader(SegmentReader):
    """One file with both texts. Some of its documents, such as test suites, have no reference."""

    source: WmtSide
    target: WmtSide

    name, title, extensions = "wmt", "in WMT's format", ("sgm", "sgml")
    may_hold_one_side = picks_languages = True

    @classmethod
    def recognises(cls, head: bytes) -> bool:
        return bool(_WMT_START.match(head) and re.search(rb"(?i)<seg[\s>]", head))

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> Self:
        source = WmtSide.for_file(file, hints.langs.source, ("source", "reference"))
        target = WmtSide.for_file(file, hints.langs.target, ("reference", "source"))
        if source.versions == target.versions:
            raise UserError(f"{file.name} holds one side only. Give it and the other side as --src and --tgt.")
        return cls(source, target)

    def describe(self) -> str:
        return f"{self.source.format}, with {self.source.title} and {self.target.title}"

    def _pairs(self) -> Iterator[tuple[Segment, Segment]]:
        """In the order of the original, whichever way round it is read."""
        is_reversed = self.target.versions[0].role == "source"
        original, translation = (self.target, self.source) if is_reversed else (self.source, self.target)
        originals, translations = list(original.segments()), list(translation.segments())
        partners = in_order_of([segment.id for segment in originals], translations) or [None] * len(originals)
        if sum(map(bool, partners)) < len(translations):
            used = {partner.number for partner in partners if partner}
            spare = next(segment for segment in translations if segment.number not in used)
            raise UserError(f"{original.name} translates the segment {spare.id[:60]}, which its source lacks.")
        for segment, partner in zip(originals, partners, strict=True):
            found = partner if partner and partner.text else Segment(0, "", fault=Reason.LANGUAGE)
            yield (found, segment) if is_reversed else (segment, found)
