"""The files that go to translators, and come back: xlsx, XLIFF and plain text."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import require_lake
from bitextlake.corpus.files.finding import InputFile
from bitextlake.corpus.testsets import TestKey
from bitextlake.curation.ingest.pool import METADATA
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.storage.location import Location
from bitextlake.formats import names
from bitextlake.formats.field_reader import read_fields, say_layout
from bitextlake.formats.fields import Fields, TextField
from bitextlake.formats.inline import joined
from bitextlake.formats.recognition import format_of
from bitextlake.formats.segments import whole
from bitextlake.formats.sides import PlainSide, is_one_column
from bitextlake.formats.variants import variant_of
from bitextlake.formats.xliff import read_units
from bitextlake.formats.xlsx import workbook, xml_safe
from bitextlake.lake import LakeReader, LakeView
from bitextlake.testsets.tables import CANDIDATES, BuiltSet

Line = dict[str, Any]


class Returned(NamedTuple):
    """`source` is None where the file does not repeat it."""

    where: str
    id: str
    source: str | None
    translation: str


def find_built(lake: LakeView, name: str, direction: Direction | None) -> BuiltSet:
    require_lake(lake)
    held = [built for built in lake.all(CANDIDATES) if not direction or built.key.direction == str(direction)]
    named = [built for built in held if built.key.testset == name]
    if not named:
        known = suggestion(name, sorted({built.key.testset for built in held}))
        raise UserError(f"`testset` has built no {f'{direction} ' if direction else ''}set named {name}. {known}")
    if len(named) > 1:
        directions = ", ".join(built.key.direction for built in named)
        raise UserError(f"{name} was built for {directions}. Choose with --langs.")
    return named[0]


def lines_of(lake: LakeReader, key: TestKey) -> list[Line]:
    rows = lake.read(CANDIDATES, [key]).where("line IS NOT NULL").select("line", "text", *METADATA)
    return list(to_arrow(rows).sort_by("line").to_pylist())


def files_for(out: Location, key: TestKey, lines: Callable[[], list[Line]]) -> dict[Location, Callable[[], bytes]]:
    kind = out.name.rpartition(".")[2].lower()
    if kind == "xlsx":
        return {out: lambda: _xlsx(lines())}
    if names.format_named(f".{kind}") == "xliff":
        return {out: lambda: _xliff(key, lines())}
    metadata = out.parent / f"{out.name.rpartition('.')[0]}.meta.jsonl"
    return {
        out: lambda: "".join(f"{line['text']}\n" for line in lines()).encode(),
        metadata: lambda: "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines()).encode(),
    }


def _xlsx(lines: Sequence[Line]) -> bytes:
    widths = {"id": 7, "source": 60, "translation": 60, **dict.fromkeys(METADATA, 18)}
    return workbook(widths, ([str(line["line"]), line["text"], "", *(line[n] for n in METADATA)] for line in lines))


def _xliff(key: TestKey, lines: Sequence[Line]) -> bytes:
    source, target = key.direction.split("-")
    root = Element("xliff", version="1.2", xmlns="urn:oasis:names:tc:xliff:document:1.2")
    about = {"original": key.testset, "datatype": "plaintext", "source-language": source, "target-language": target}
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
    elif kind or names.format_named(file.name) or not is_one_column(file, fields):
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
    for number, unit in enumerate(read_units(file), 1):
        if unit.fault:
            raise UserError(
                f"{file.name} is not readable XLIFF: unit {number} has a fault of {unit.fault.name.lower()}."
            )
        variant = variant_of(code := unit.codes[1])
        if code and not (variant and direction.own_code(variant.language) == direction.target):
            raise UserError(f"{file.name} is for the target language {code}, and not {direction.target}.")
        target = joined([segment.target for segment in unit.segments])
        yield Returned(f"{file.name}, unit {unit.id}", unit.id, unit.source, target)
