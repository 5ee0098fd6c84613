"""Tells the format of a file from its name and its first bytes."""

import codecs

from bitextlake.base.errors import UserError
from bitextlake.formats import names
from bitextlake.formats.reader import Readable, readers
from bitextlake.formats.spreadsheets import XlsxReader

# A corpus may well be inside, so such a file gets its reader's advice and is not merely left out.
_OTHER_CONTAINERS = ("tar", "tgz", "7z", "rar", "lz4", "xls")


def format_of(file: Readable) -> str:
    """The name of its format. What no reader recognises is taken for lines, with or without tabs."""
    signature = file.signature()
    if signature.startswith(XlsxReader.signature):  # Other zips have been opened by now, unless they are in a zip.
        if file.member and names.extension(file.name) != "xlsx":
            outer = file.path.removesuffix(f"/{file.member}")
            raise UserError(f"{outer} holds another archive, {file.name}. Unpack the outer one.")
    elif named := names.format_named(file.name):
        return named
    signed = (name for name, kind in readers().items() if kind.signature and signature.startswith(kind.signature))
    return next(signed, None) or _recognised(file) or "tsv"


def _recognised(file: Readable) -> str | None:
    head = file.head().removeprefix(codecs.BOM_UTF8).lstrip()
    return next((name for name, kind in readers().items() if kind.recognises(head)), None)


def is_companion(file: Readable) -> bool:
    """Whether it is a licence, an index or the like. Only its content tells OPUS's index from a memory in `.xml`."""
    if file.is_table or not names.is_companion(file.member or file.name):
        return False
    is_xml = names.extension(file.name) == "xml" and not file.name.startswith((".", "~"))
    return not (is_xml and _recognised(file))


def is_stray(file: Readable) -> bool:
    """Whether neither its name nor its content suggests pairs, as with `notes.txt` or `config.json`."""
    ending = names.extension(file.name)
    if ending in _OTHER_CONTAINERS or (names.format_named(file.name) and ending != "json"):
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
