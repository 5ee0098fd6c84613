"""The files that go to translators, and come back: xlsx, XLIFF and plain text."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.corpus.files.finding import InputFile
from bitextlake.curation.ingest.pool import METADATA
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.storage.location import Location
from bitextlake.formats import names
from bitextlake.formats.field_reader import read_fields, say_layout
from bitextlake.formats.fields import Fields, TextField
from bitextlake.formats.inline import joined
from bitextlake.formats.reader import Hints
from bitextlake.formats.recognition import format_of
from bitextlake.formats.sides import PlainSide, is_one_column, whole
from bitextlake.formats.variants import variant_of
from bitextlake.formats.xliff import read_units
from bitextlake.formats.xlsx import workbook, xml_safe
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord

Line = dict[str, Any]


class Returned(NamedTuple):
    """`source` is None where the file does not repeat it."""

    where: str
    id: str
    source: str | None
    translation: str


def lines_of(lake: Lake, made: SliceRecord) -> list[Line]:
    rows = lake.read("candidates", [made.key]).where("line IS NOT NULL").select("line", "text", *METADATA)
    return list(to_arrow(rows).sort_by("line").to_pylist())


def files_for(out: Location, made: SliceRecord, lines: Callable[[], list[Line]]) -> dict[Location, Callable[[], bytes]]:
    kind = out.name.rpartition(".")[2].lower()
    if kind == "xlsx":
        widths = {"id": 7, "source": 60, "translation": 60, **dict.fromkeys(METADATA, 18)}
        return {
            out: lambda: workbook(
                widths, ([str(n["line"]), n["text"], "", *map(n.__getitem__, METADATA)] for n in lines())
            )
        }
    if names.FORMATS.get(kind) == "xliff":
        return {out: lambda: _xliff(made, lines())}
    metadata = out.parent / f"{out.name.rpartition('.')[0]}.meta.jsonl"
    return {
        out: lambda: "".join(f"{line['text']}\n" for line in lines()).encode(),
        metadata: lambda: "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines()).encode(),
    }


def _xliff(made: SliceRecord, lines: Sequence[Line]) -> bytes:
    source, target = made.key[2].split("-")
    root = Element("xliff", version="1.2", xmlns="urn:oasis:names:tc:xliff:document:1.2")
    about = {"original": made.key[1], "datatype": "plaintext", "source-language": source, "target-language": target}
    body = SubElement(SubElement(root, "file", about), "body")
    for line in lines:
        unit = SubElement(body, "trans-unit", id=str(line["line"]))
        SubElement(unit, "source").text = xml_safe(line["text"])
        SubElement(unit, "target", state="needs-translation")
        for name in filter(line.get, METADATA):
            SubElement(unit, "note", {"from": name}).text = xml_safe(line[name])
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def read_returned(file: InputFile, direction: Direction, size: int, kind: str | None) -> Iterator[Returned]:
    wanted = {"id": ["id", "line"], "source": ["source", "text", direction.source]}
    wanted["translation"] = ["translation", "target", direction.target]
    fields = Fields(wanted, list(wanted), text=TextField("translation", direction.target, may_be_untranslated=True))
    if format_of(file) == "xliff":
        say_layout(file.name, "XLIFF")
        yield from _read_xliff(file, direction)
    elif kind or names.extension(file.name) in names.FORMATS or not is_one_column(file, fields):
        for number, row in read_fields(file, fields, kind):
            yield Returned(
                f"{file.name}:{number}", row["id"].strip().removesuffix(".0"), row["source"], row["translation"]
            )
    else:
        say_layout(file.name, (side := PlainSide(file)).describe())
        texts = [segment.text for segment in whole(side)]
        while len(texts) > size and not texts[-1].strip():
            texts.pop()
        if len(texts) != size:
            raise UserError(f"{file.name} has {len(texts):,} lines, but the set has {size:,}.")
        yield from (Returned(f"{file.name}:{at}", str(at), None, text) for at, text in enumerate(texts, 1))


def _read_xliff(file: InputFile, direction: Direction) -> Iterator[Returned]:
    """A unit's state does not count: a translator who types into the file leaves it at `needs-translation`."""
    for number, unit in enumerate(read_units(file, Hints(direction, encoding=file.encoding)), 1):
        if unit.fault:
            raise UserError(
                f"{file.name} is not readable XLIFF: unit {number} has a fault of {unit.fault.name.lower()}."
            )
        found = variant_of(code := unit.codes[1])
        if code and not (found and direction.own_code(found.language) == direction.target):
            raise UserError(f"{file.name} is for the target language {code}, and not {direction.target}.")
        target = joined([segment.target for segment in unit.segments])
        yield Returned(f"{file.name}, unit {unit.id}", unit.id, unit.source, target)
