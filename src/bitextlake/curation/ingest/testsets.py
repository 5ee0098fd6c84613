"""Registers a test set: whole, and as published."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.corpus.corpora import find_corpus
from bitextlake.corpus.tables import TESTSETS, Source
from bitextlake.curation.ingest.inputs import Input, find_inputs, say_layouts
from bitextlake.curation.ingest.options import InputOptions, Mode
from bitextlake.curation.ingest.plan import Reading, plan_ingest
from bitextlake.curation.ingest.stream import SourceStream
from bitextlake.curation.ingest.whole import Line, check_sides, check_size, read_whole
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord
from bitextlake.text.scripts import main_script

_SCRIPT_LINES = 500


@dataclass(frozen=True)
class Registration:
    """Each input has the same source, and one reference. `facts` are kept with the test set.

    With `in_shards`, the inputs are instead consecutive parts of the set.
    """

    key: Key
    inputs: list[Input]
    mode: Mode = "same"
    facts: dict[str, Any] = field(default_factory=dict)
    in_shards: bool = False


def register(lake: Lake, tests: Sequence[Registration]) -> bool:
    """Returns whether any had to be read. A test set's fingerprint is that of its lines, whatever its files."""
    rows, read, moved, id_rows, with_ids = [], [], [], [], []
    due = []
    for test in map(_with_every_reference, tests):
        before = find_corpus(lake, test.key, TESTSETS)
        if before and len(before.sources) != len(test.inputs) and test.mode != "replace":
            raise UserError(
                f"The test set {before} has {len(before.sources)} references. Give --replace to change that."
            )
        plan = plan_ingest(test.key, before, test.inputs, test.mode)
        if plan.readings:
            due.append(test)
        elif before and plan.retained != before.sources:
            made = lake.state.slices[before.slice_in("testsets")]
            details = made.details | {"sources": [source.model_dump() for source in plan.retained]}
            moved.append(made.model_copy(update={"details": details}))
    say_layouts([source for test in due for source in test.inputs])
    for test in due:
        lines, references, sources = _read(test)
        key = {"lang_pair": test.key[0], "testset": test.key[1]}
        direction = test.inputs[0].settings["langs"]
        own = [
            key | {"direction": direction, "line": number, "src": line.src, "references": list(texts)}
            for number, (line, *texts) in enumerate(zip(lines, *references, strict=True), 1)
        ]
        rows += own
        read.append(testset_slice(own, sources, test.facts | ({"in_shards": True} if test.in_shards else {})))
        if all(line.seg_id for line in lines):
            ids = [{"line": at, "doc_id": line.doc_id, "seg_id": line.seg_id} for at, line in enumerate(lines, 1)]
            id_rows += [key | row for row in ids]
            with_ids.append(SliceRecord.derived("test_segments", test.key, [read[-1]], ids))
    if read:
        changes = [Change("testsets", read, lake.stage_rows("testsets", rows))]
        if with_ids:
            changes.append(Change("test_segments", with_ids, lake.stage_rows("test_segments", id_rows)))
        lake.commit(changes)
    if moved:
        lake.commit([Change("testsets", moved, None)])
    return bool(read)


def _with_every_reference(test: Registration) -> Registration:
    """A file that holds several references is an input for each."""
    inputs = []
    for source in test.inputs:
        inputs.append(source)
        for number, reader in enumerate([] if test.in_shards else source.reader.further_references(), 2):
            files = (*source.files[:-1], replace(source.files[-1], sheet=f"reference {number}"))
            inputs.append(Input(files, reader, source.settings))
    return replace(test, inputs=inputs)


def testset_slice(rows: list[dict[str, Any]], sources: list[Source], facts: dict[str, Any]) -> SliceRecord:
    direction, key = rows[0]["direction"], (rows[0]["lang_pair"], rows[0]["testset"])
    content = fingerprint(direction, [(row["src"], row["references"]) for row in rows])
    details = {"sources": [source.model_dump() for source in sources], "direction": direction, **facts}
    sides = [[row["src"] for row in rows[:_SCRIPT_LINES]], [row["references"][0] for row in rows[:_SCRIPT_LINES]]]
    details["scripts"] = dict(zip(direction.split("-"), map(main_script, sides), strict=True))
    return SliceRecord(table="testsets", key=key, fingerprint=content, details=details)


def _read(test: Registration) -> tuple[list[Line], list[list[str]], list[Source]]:
    """The lines, the texts of each reference, and the record of the inputs."""
    parts: list[list[Line]] = []
    sources = []
    for reading in plan_ingest(test.key, None, test.inputs, "same").readings:
        stream = SourceStream(reading)
        found = read_whole(reading, stream, is_further_reference=bool(parts) and not test.in_shards)
        if not found:
            raise UserError(f"{reading.names[0]} has no line.")
        check_sides(reading, found)
        sources.append(stream.source().model_copy(update={"lines": 0 if parts and not test.in_shards else len(found)}))
        if parts and test.in_shards:
            parts[0] += found
            check_size(reading.names[0], len(parts[0]), sum(len(line.src) + len(line.tgt) for line in parts[0]))
        else:
            parts.append(found)
    return parts[0], [[line.tgt for line in part] for part in parts], sources


def whole_pairs(options: InputOptions) -> list[tuple[str, str]]:
    """The pairs of a small input, read as a test set is, but not stored."""
    pairs, sources = [], find_inputs(options).sources
    say_layouts(sources)
    for source in sources:
        reading = Reading((options.langs.lang_pair, ""), 0, [file.name for file in source.files], source)
        pairs += [(line.src, line.tgt) for line in read_whole(reading, SourceStream(reading))]
    return pairs
