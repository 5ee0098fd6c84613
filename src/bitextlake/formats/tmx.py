"""TMX. A line is a translation unit.

The driver only cuts the stream into units. Each is parsed alone and without the document's DTD, so a broken
unit costs only itself, no declared entity is ever expanded, and nothing is fetched.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import BinaryIO
from xml.parsers import expat

import pyarrow as pa

from bitextlake.errors import UserError
from bitextlake.formats.compression import transcoded
from bitextlake.formats.items import Record, collect, item_blocks, unpack
from bitextlake.formats.lines import BLOCK_BYTES
from bitextlake.formats.reader import Block, Hints, Readable, Reader, Reason, Records
from bitextlake.languages import Direction, language

MAX_UNIT_BYTES = 16 * 2**20
MAX_DEPTH = 32

_MARK = re.compile(rb"<(?:!--|!\[CDATA\[|tu[\s/>]|/tu\s{0,40}>|/tmx\s{0,40}>)")
_MARK_BYTES = 48
_SKIPPED = {b"<!--": b"-->", b"<![CDATA[": b"]]>"}
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_CODES = {"bpt", "ept", "ph", "it", "ut"}
_SCORES = ("score-bicleaner-ai", "score-bicleaner", "score", "score-aligner")

_language = lru_cache(1024)(lambda code: language(code) or language(code.partition("-")[0]))


@dataclass(frozen=True)
class TmxReader(Reader):
    langs: Direction
    encoding: str

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> "TmxReader":
        head = file.head()
        if not re.search(rb"<tmx[\s>]", head):
            raise UserError(f"{file.name} is not TMX: it has no <tmx> element.")
        if hints.src_col or hints.tgt_col or hints.score_col:
            raise UserError(f"{file.name} is TMX, which has no columns to choose. --langs chooses the texts.")
        # UTF-16 was told by its first bytes, and has been converted by now.
        declared = _DECLARATION.match(head)
        encoding = declared[1].decode() if declared and not hints.encoding else "utf-8"
        try:
            encoding = "utf-8" if codecs.lookup(encoding).name.startswith("utf") else encoding
            b"".decode(encoding)
        except LookupError:
            raise UserError(f"{file.name} declares the unknown encoding {encoding}. Give --encoding.") from None
        return cls(hints.langs, encoding)

    def describe(self) -> str:
        return f"TMX, with {self.langs.source} and {self.langs.target} chosen by language"

    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        return item_blocks(_units(transcoded(streams[0], self.encoding, names[0]), names[0]), pa.binary(), len)

    def parse(self, block: Block) -> Records:
        raw = unpack(block)["item"]
        return collect(map(self._record, raw.to_pylist()), raw)

    def _record(self, xml: bytes) -> Record | Reason:
        unit = _Unit()
        try:
            unit.parse(xml.decode())
        except UnicodeDecodeError:
            return Reason.ENCODING
        except (expat.ExpatError, RecursionError):
            return Reason.SYNTAX
        src, tgt = unit.texts.pop(self.langs.source, None), unit.texts.pop(self.langs.target, None)
        if src is None or tgt is None:
            return Reason.LANGUAGE
        meta = {name: " ".join(values) for name, values in unit.notes.items()}
        scores = next((unit.notes[name] for name in _SCORES if name in unit.notes), [""])
        return Record(src, tgt, scores[0], meta | unit.texts)


def _units(stream: BinaryIO, name: str) -> Iterator[bytes]:
    """Each unit's bytes. One that is never closed ends where the next begins."""
    buffer, at, start, awaited, closed = b"", 0, None, b"", False
    while chunk := stream.read(BLOCK_BYTES):
        kept = at if start is None else start
        buffer, at, start = buffer[kept:] + chunk, at - kept, None if start is None else 0
        while True:
            if awaited:
                if (end := buffer.find(awaited, at)) < 0:
                    break
                at, awaited = end + len(awaited), b""
            if not (mark := _MARK.search(buffer, at)):
                break
            at = mark.end()
            if mark[0] in _SKIPPED:
                awaited = _SKIPPED[mark[0]]
                continue
            if start is not None:
                yield buffer[start : at if mark[0].startswith(b"</tu") else mark.start()]
            start = mark.start() if mark[0].startswith(b"<tu") else None
            closed = mark[0].startswith(b"</tmx")
        at = max(at, len(buffer) - _MARK_BYTES)
        if start is not None and len(buffer) - start > MAX_UNIT_BYTES:
            raise UserError(
                f"{name} has a translation unit of over {MAX_UNIT_BYTES >> 20} MiB, which is past the limit."
            )
    if not closed:
        cause = "a comment or CDATA section is never closed" if awaited else "it does not end with </tmx>"
        raise UserError(f"{name} is truncated or damaged: {cause}.")


@dataclass
class _Unit:
    """`texts` has each language's segment. `notes` has the id and the properties: `en.source-document`."""

    texts: dict[str, str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    _open: list[str] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _variant: str = ""
    _note: str = ""

    def parse(self, xml: str) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(tag)
        if len(self._open) > MAX_DEPTH:
            raise RecursionError
        if tag == "tu" and "tuid" in attributes:
            self.notes["tuid"] = [attributes["tuid"]]
        elif tag == "tuv":
            code = attributes.get("xml:lang") or attributes.get("lang", "")
            found = _language(code) or code
            self._variant = f"{code}*" if found in self.texts else found
        elif tag in ("seg", "prop", "note"):
            self._parts, self._note = [], attributes.get("type", tag)

    def _text(self, text: str) -> None:
        if _CODES.isdisjoint(self._open):
            self._parts.append(text)

    def _end(self, tag: str) -> None:
        self._open.pop()
        if tag == "seg":
            self.texts[self._variant] = "".join(self._parts)
        elif tag == "tuv":
            self._variant = ""
        elif tag in ("prop", "note"):
            name = f"{self._variant}.{self._note}" if self._variant else self._note
            self.notes.setdefault(name, []).append("".join(self._parts))
