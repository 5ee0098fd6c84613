"""Tells the format of a file from its name and its first bytes."""

import codecs
import re

from bitextlake.base.errors import UserError
from bitextlake.formats import names
from bitextlake.formats.lexacc import looks_like_lexacc
from bitextlake.formats.po import looks_like_po
from bitextlake.formats.reader import Readable
from bitextlake.formats.xml_units import root_tag

_XML_FORMATS = {"tmx": "tmx", "xliff": "xliff"}
_WMT_START = re.compile(rb"(?i)(<[?!][^>]*>\s*)*+<(dataset|mteval|srcset|refset|tstset|doc|seg)[\s>]")
# A corpus may well be inside, so such a file gets its reader's advice and is not merely left out.
_OTHER_CONTAINERS = ("tar", "tgz", "7z", "rar", "lz4", "xls")


def format_of(file: Readable) -> str:
    signature = file.signature()
    if signature.startswith(b"PK\x03\x04"):
        if file.member and names.extension(file.name) != "xlsx":
            outer = file.path.removesuffix(f"/{file.member}")
            raise UserError(f"{outer} holds another archive, {file.name}. Unpack the outer one.")
        return "xlsx"
    if kind := names.FORMATS.get(names.extension(file.name)):
        return kind
    if signature.startswith(b"PAR1\x15"):
        return "parquet"
    head = file.head().removeprefix(codecs.BOM_UTF8).lstrip()
    if kind := _xml_format(head):
        return kind
    if looks_like_po(head):
        return "po"
    head = head[:4096]
    if b"\t" not in head and looks_like_lexacc(head):
        return "lexacc"
    return "jsonl" if re.match(rb'\{\s*"[^\t\n]*\}\s*(\n|$)', head) else "tsv"


def _xml_format(head: bytes) -> str | None:
    if head.lstrip().startswith(b"<") and re.search(rb"<tmx[\s>]", head[:4096]):  # Even under a broken first line.
        return "tmx"
    if _WMT_START.match(head.lstrip()) and re.search(rb"(?i)<seg[\s>]", head):
        return "wmt"
    return _XML_FORMATS.get(root_tag(head).rpartition(":")[2])


def is_companion(file: Readable) -> bool:
    """Whether it is a licence, an index or the like. Only its content tells OPUS's index from a memory in `.xml`."""
    if file.is_table or not names.is_companion(file.member or file.name):
        return False
    is_xml = names.extension(file.name) == "xml" and not file.name.startswith((".", "~"))
    return not (is_xml and _xml_format(file.head().removeprefix(codecs.BOM_UTF8)))


def is_stray(file: Readable) -> bool:
    """Whether neither its name nor its content suggests pairs, as with `notes.txt` or `config.json`."""
    ending = names.extension(file.name)
    if ending in _OTHER_CONTAINERS or (ending in names.FORMATS and ending != "json"):
        return False
    kind = format_of(file)
    if kind not in ("tsv", "jsonl"):
        return False
    head = file.head().removeprefix(codecs.BOM_UTF8)
    rows = [row for row in map(bytes.strip, head.splitlines()[:1000]) if row]
    if kind == "jsonl":  # One object that is spread over many lines holds settings.
        return rows[:1] == [b"{"]
    is_binary = head.count(0) > 1 + len(head) // 20
    if names.unpacked(file.name) != file.name and (is_binary or "\ufffd" in head[:1000].decode(errors="replace")[:-1]):
        return False  # It may be a packed corpus whose first bytes are damaged.
    return is_binary or 2 * sum(b"\t" in row for row in rows) < len(rows)
