"""Parses the markup of WMT's test sets: the SGML of the years to 2020 and of IWSLT, and the XML since.

The SGML has bare `&` and `<` in its text, which no XML parser accepts, so its few tags are found by a pattern.
"""

import html
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from bitextlake.base.errors import UserError
from bitextlake.formats.reader import Readable
from bitextlake.formats.segments import DOCUMENT, SEGMENT, Segment

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 32
SGML, XML = "WMT's SGML", "WMT's XML"

_ROLES = {"src": "source", "srcset": "source", "ref": "reference", "refset": "reference"}
_ROLES |= {"hyp": "output", "tstset": "output"}
# Text that stands directly in one of these has lost its <seg>.
_CONTAINERS = {*_ROLES, "mteval", "dataset", "collection", "doc", "p", "hl", "h1"}
_OPTIONAL_END = ("p", "hl", "h1")
_SEGMENT_START = re.compile(r"(?i)<seg[\s/>]")
_SGML_TAG = re.compile(r"""<(/?)([a-zA-Z][\w:-]*)((?:[^<>"]|"[^"<\n]*")*+)>|<[?!][^<>]*>""")
_SGML_SEGMENT_END = re.compile(r"(?i)</seg\s*>")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


class Version(NamedTuple):
    """One text of the documents: the source, a translator's reference, or a system's output. Any may be unknown."""

    role: str
    language: str
    name: str


Versions = Mapping[Version, list[Segment]]


@lru_cache(4)  # Each reference is a reading of the same file.
def parse_wmt(file: Readable) -> tuple[str, Versions]:
    """The name of the format, and the segments. Fails unless every <seg> of the file is among them."""
    with file.open_text() as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UserError(f"{file.name} is past the limit of {MAX_BYTES >> 20} MiB for WMT's formats.")
    builder = _Builder()
    try:
        text = content.decode("utf-8-sig")
        is_xml = bool(re.search(r"<dataset[\s>]", text[:4096]))
        if is_xml:
            parser = DefusedXMLParser(target=builder)
            parser.feed(text)
            parser.close()
        else:
            _feed_sgml(text, builder)
        if (found := sum(map(len, builder.versions.values()))) != len(_SEGMENT_START.findall(text)):
            raise ValueError("a <seg> is inside a comment, a tag or another segment")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f"{file.name}:{line} is not valid UTF-8. Save it as that, or give --encoding.") from None
    except (ValueError, ParseError, DefusedXmlException) as error:
        raise UserError(f"{file.name} is truncated or damaged{builder.place()}: {error}.") from None
    if not found:
        raise UserError(f"{file.name} has no <seg> element.")
    return XML if is_xml else SGML, dict(builder.versions)


def _feed_sgml(text: str, builder: "_Builder") -> None:
    at = 0
    while tag := _SGML_TAG.search(text, at):
        builder.data(text[at : tag.start()])
        at, name = tag.end(), (tag[2] or "").lower()
        if not name or name in _OPTIONAL_END:
            continue
        if tag[1]:
            builder.end(name)
            continue
        builder.start(name, {found[0].lower(): "".join(found[1:]) for found in _ATTRIBUTE.findall(tag[3])})
        if tag[3].endswith("/"):
            builder.end(name)
        elif name == "seg":
            if not (end := _SGML_SEGMENT_END.search(text, at)):
                raise ValueError("a <seg> is never closed")
            builder.data(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text[at : end.start()]))
            at = end.start()
    builder.data(text[at:])
    builder.close()


class _Builder:
    """Collects the segments from the tags and the text between them. Its methods are those of an XML target."""

    def __init__(self) -> None:
        self.versions: dict[Version, list[Segment]] = defaultdict(list)
        self._open: list[tuple[str, Mapping[str, str]]] = []
        self._parts: list[str] | None = None
        self._last = ""

    def place(self) -> str:
        return f" after the segment {self._last[:80]}" if self._last else ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append((tag, attributes))
        if len(self._open) > MAX_DEPTH:
            raise ValueError(f"its elements nest over {MAX_DEPTH} deep")
        if tag == "seg":
            self._parts = []

    def data(self, text: str) -> None:
        if self._parts is not None:
            self._parts.append(text)
        elif text.strip() and (not self._open or self._open[-1][0] in _CONTAINERS):
            raise ValueError(f"{text.strip()[:40]!r} is outside any <seg>")

    def end(self, tag: str) -> None:
        opened = self._open[-1][0] if self._open else ""
        if opened != tag and not (opened.endswith("set") and tag.endswith("set")):
            raise ValueError(f"</{tag}> closes {f'<{opened}>' if opened else 'nothing'}")
        if tag == "seg":
            self._add_segment()
        self._open.pop()

    def close(self) -> None:
        if self._open:
            raise ValueError(f"<{self._open[-1][0]}> is never closed")

    def _add_segment(self) -> None:
        parents = dict(self._open)
        document = parents.get("doc", {})
        tag = next((tag for tag in parents if tag in _ROLES), "")
        about = {**document, **parents.get(tag, {})}
        names = ["srclang"] if tag == "srcset" else ["lang", "language", "trglang", "tgtlang"]
        code = next(filter(None, map(about.get, names)), "")
        name = next(filter(None, map(about.get, ("translator", "system", "refid", "sysid"))), "")
        meta = {DOCUMENT: document.get("docid") or document.get("id", ""), SEGMENT: parents["seg"].get("id", "")}
        meta |= {key: document[key] for key in ("origlang", "genre", "domain", "testsuite") if key in document}
        segments = self.versions[Version(_ROLES.get(tag, ""), code, name)]
        text = " ".join(filter(None, map(str.strip, "".join(self._parts or []).split("\n"))))
        segments.append(Segment(len(segments) + 1, text, meta))
        self._parts, self._last = None, segments[-1].id
