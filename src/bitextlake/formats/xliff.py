"""XLIFF 1.2 and 2, with what Trados and memoQ add. A line is a segment, or a unit that is not cut into segments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Self
from xml.etree.ElementTree import Element

from bitextlake.base.errors import UserError
from bitextlake.formats.compression import transcoded
from bitextlake.formats.inline import joined, local_name, segment_text
from bitextlake.formats.items import Entry
from bitextlake.formats.lines import refuse_binary
from bitextlake.formats.localisation import LocalisationReader
from bitextlake.formats.reader import Hints, Readable, Reason
from bitextlake.formats.variants import Variants, variant_of
from bitextlake.formats.xml_units import Grammar, UnitCutter, declared_encoding, parse_unit, root_tag

_ROOT = re.compile(rb"<((?:[\w.-]+:)?)xliff[\s>]")
_CODE = re.compile(rb"""\s(?:source-language|target-language|srcLang|trgLang)\s*=\s*["']([\w@.-]{1,40})["']""")
_NOT_STARTED = ("new", "needs-translation", "initial", "NotStarted", "Unspecified")
_MOST_NOTE_CHARACTERS = 1000  # A unit's notes are repeated for each of its segments.


class Segment(NamedTuple):
    """`facts` has its id, its state and the like, for `meta`."""

    source: str
    target: str
    facts: dict[str, str]


@dataclass(frozen=True)
class Unit:
    """`codes` are its source and target language, or empty where none is given. A `fault` leaves no segments."""

    raw: bytes
    codes: tuple[str, str]
    fault: Reason = Reason.NONE
    id: str = ""
    source: str = ""
    segments: tuple[Segment, ...] = ()


def read_units(file: Readable) -> Iterator[Unit]:
    head = file.head()
    with file.open_text() as stream:
        text = transcoded(stream, declared_encoding(file, head), file.name)
        yield from _units(text, file.name, _prefix(head, file.name))


@dataclass(frozen=True)
class XliffReader(LocalisationReader):
    prefix: str

    name, title, extensions = "xliff", "XLIFF", ("xliff", "xlf", "sdlxliff", "mqxliff", "mxliff")

    @classmethod
    def recognises(cls, head: bytes) -> bool:
        return root_tag(head) == "xliff"

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> Self:
        head = file.head()
        refuse_binary(head, file.name)
        variants = Variants.among((code.decode() for code in _CODE.findall(head)), hints)
        variants.refuse_several(variants.codes, file.name)
        reader = cls(variants, declared_encoding(file, head), _prefix(head, file.name))
        reader.require_a_translation(file)
        return reader

    def entries(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Entry]:
        orders: dict[tuple[str, str], tuple[int, int] | None] = {}
        name, seen = names[0], set(self.variants.codes)
        for unit in _units(transcoded(streams[0], self.encoding, name), name, self.prefix):
            if unit.codes not in orders:
                orders[unit.codes] = self.variants.choose(self._completed(unit.codes))
                if orders[unit.codes] and not seen.issuperset(unit.codes):
                    seen.update(unit.codes)
                    self.variants.refuse_several(seen, name)
            if unit.fault:
                yield Entry(unit.raw, reason=unit.fault)
            for segment in unit.segments:
                texts, order = (segment.source, segment.target), orders[unit.codes]
                raw = unit.raw if len(unit.segments) == 1 else "\n".join(texts).encode()
                if not order:
                    yield Entry(raw, reason=Reason.LANGUAGE)
                else:
                    yield Entry(raw, texts[order[0]], texts[order[1]], segment.facts or None, _why_unfinished(segment))

    def _completed(self, codes: tuple[str, str]) -> tuple[str, str]:
        """A language that the file does not give is the one of --langs that it lacks."""
        hints = self.variants.hints
        source, target = hints.variants[0] or hints.langs.source, hints.variants[1] or hints.langs.target
        given = [hints.langs.own_code(found.language) if (found := variant_of(code)) else None for code in codes]
        if given[0] == hints.langs.target or given[1] == hints.langs.source:
            source, target = target, source
        return codes[0] or source, codes[1] or target


def _why_unfinished(segment: Segment) -> Reason:
    """Tools fill a target that nobody has worked on with a copy of the source, or with a similar text's translation."""
    facts = segment.facts
    is_untouched = facts.get("state") in _NOT_STARTED
    is_copy = segment.source == segment.target and (is_untouched or facts.get("translate") == "no")
    if is_copy or not segment.target.strip():
        return Reason.UNTRANSLATED
    is_unconfirmed = is_untouched or facts.get("state", "").startswith(("needs-", "Draft"))
    is_near_match = facts.get("state-qualifier") == "fuzzy-match" or (
        facts.get("origin") == "tm" and facts.get("percent", "100") != "100"
    )
    return Reason.FUZZY if is_unconfirmed and is_near_match else Reason.NONE


def _prefix(head: bytes, name: str) -> str:
    if not (root := _ROOT.search(head)):
        raise UserError(f"{name} is not XLIFF: it has no <xliff> element.")
    return root[1].decode()


def _units(text: BinaryIO, name: str, prefix: str) -> Iterator[Unit]:
    def tags(*names: str) -> str:
        return "|".join(re.escape(prefix) + name for name in names)

    grammar = Grammar(f"{prefix}xliff", tags("trans-unit", "unit"), tags("source", "target"), tags("xliff", "file"))
    is_container = re.compile(rf"<(?:{grammar.container})\s".encode()).match
    document, about = dict[str, str](), dict[str, str]()
    for xml in UnitCutter(text, name, grammar):
        if is_container(xml):
            tag = parse_unit(xml.removesuffix(b">").removesuffix(b"/") + b"/>", grammar.part.encode())
            if isinstance(tag, Reason):
                raise UserError(f"{name} is damaged: the tag that gives its languages is not well-formed UTF-8 XML.")
            document = tag.attrib if local_name(tag) == "xliff" else document
            about = document | tag.attrib
            continue
        source, target = about.get("source-language"), about.get("target-language")
        codes = (source or about.get("srcLang", ""), target or about.get("trgLang", ""))
        element = parse_unit(xml, grammar.part.encode())
        try:
            unit = element if isinstance(element, Reason) else _unit(xml, element, codes, about, prefix)
        except RecursionError:
            unit = Reason.SYNTAX
        yield Unit(xml, codes, unit) if isinstance(unit, Reason) else unit


def _unit(xml: bytes, element: Element, codes: tuple[str, str], about: dict[str, str], prefix: str) -> Unit | Reason:
    """`about` has the attributes of its <file>."""

    def children(parent: Element, *names: str) -> list[Element]:
        return [child for child in parent if child.tag.removeprefix(prefix) in names]

    is_version_2 = local_name(element) == "unit"
    notes = [note for holder in (element, *children(element, "notes")) for note in children(holder, "note")]
    facts = {key: element.get(key, "") for key in ("id", "resname", "name", "translate", "approved")} | {
        "original": about.get("original", ""),
        "state": element.get("mq:status", ""),
        "note": " ".join(map(segment_text, notes))[:_MOST_NOTE_CHARACTERS],
    }
    whole_source, segments = [], []
    for holder in children(element, "segment", "ignorable") if is_version_2 else [element]:
        sources, targets = children(holder, "source"), children(holder, "target")
        if len(sources) != 1 or len(targets) > 1:
            return Reason.SYNTAX
        target = targets[0] if targets else Element("target")
        codes = (sources[0].get("xml:lang") or codes[0], target.get("xml:lang") or codes[1])
        whole_source.append(segment_text(sources[0]))
        if local_name(holder) == "ignorable":
            continue
        own = {"segment": holder.get("id", ""), "state": holder.get("state", "")} if is_version_2 else {}
        own |= {key: target.attrib[key] for key in ("state", "state-qualifier") if key in target.attrib}
        whole = Segment(whole_source[-1], segment_text(target), facts | own)
        segments += _marked_segments(holder, children(holder, "seg-source"), target, whole) or [whole]
    segments = [segment._replace(facts={k: v for k, v in segment.facts.items() if v}) for segment in segments]
    if not segments:  # Only what lies between segments, or an empty unit.
        segments = [Segment("".join(whole_source), "", {})]
    return Unit(xml, codes, Reason.NONE, element.get("id", ""), "".join(whole_source), tuple(segments))


def _marked_segments(unit: Element, seg_source: list[Element], target: Element, whole: Segment) -> list[Segment]:
    """The segments that XLIFF 1.2 marks inside a unit. Empty if the unit is to be read as a whole."""

    def marks(parent: Element) -> list[tuple[str, str]]:
        return [(mark.get("mid", ""), segment_text(mark)) for mark in parent.iter() if mark.get("mtype") == "seg"]

    sources, targets = marks(seg_source[0]) if seg_source else [], marks(target)
    by_id = dict(targets)
    if not (targets and len(by_id) == len(targets) and by_id.keys() <= dict(sources).keys()):
        return [whole._replace(target=joined([text for _, text in targets]))] if len(targets) > 1 else []
    # Trados keeps the state of each segment apart from its text.
    states = {seg.get("id", "").replace(" ", "_x0020_"): seg.attrib for seg in unit.iter("sdl:seg")}
    segments = []
    for mid, source in sources:
        state = states.get(mid, {})
        facts = {"segment": mid, "origin": state.get("origin", ""), "percent": state.get("percent", "")}
        facts |= {"state": state.get("conf", "Unspecified")} if state else {}
        segments.append(Segment(source, by_id.get(mid, ""), whole.facts | facts))
    return segments
