"""Registers a test set: whole, and as published."""

from typing import Any

from bitextlake.errors import UserError
from bitextlake.formats.reader import Reason
from bitextlake.ingest.inputs import find_inputs
from bitextlake.ingest.load import source_slice
from bitextlake.ingest.options import InputOptions
from bitextlake.ingest.plan import Plan, Reading
from bitextlake.ingest.rows import MAX_SIDE_BYTES
from bitextlake.ingest.stream import SourceStream
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.schema import schemas
from bitextlake.lake.scratch import scratch_space

MAX_LINES = 200_000
"""Exports send an index of every test set to each executor."""
MAX_CHARACTERS = 100_000_000


def register(lake: Lake, plan: Plan) -> None:
    """A test set has a single source, so that its lines are the ones that hypotheses are numbered by."""
    if not plan.readings:
        if plan.before and plan.retained != plan.before.sources:
            lake.commit([Change("testsets", [source_slice("testsets", plan, [])], None)])
        return
    [reading] = plan.readings
    with scratch_space(lake) as scratch:
        stream = SourceStream(reading, scratch.folder())
        rows = _rows(reading, stream)

    from bitextlake.spark.rows import small_frame

    source = stream.source().model_copy(update={"lines": len(rows)})
    files = lake.stage("testsets", small_frame(rows, schemas()["testsets"].ddl))
    lake.commit([Change("testsets", [source_slice("testsets", plan, [source])], files)])


def whole_pairs(lake: Lake, options: InputOptions) -> list[tuple[str, str]]:
    """The pairs of a small input, read as a test set is, but not stored."""
    pairs = []
    for source in find_inputs(options).sources:
        reading = Reading((options.langs.lang_pair, ""), 0, [file.name for file in source.files], source)
        with scratch_space(lake) as scratch:
            pairs += [
                (row["src"], *row["references"]) for row in _rows(reading, SourceStream(reading, scratch.folder()))
            ]
    return pairs


def _rows(reading: Reading, stream: SourceStream) -> list[dict[str, Any]]:
    shared = {"lang_pair": reading.key[0], "testset": reading.key[1], "direction": reading.input.settings["langs"]}
    # In line-parallel files an empty line is a segment like any other. In a table it is only spacing.
    skipped = (Reason.HEADER,) if len(reading.names) > 1 else (Reason.HEADER, Reason.BLANK)
    rows: list[dict[str, Any]] = []
    size = 0
    for block in stream.blocks():
        records = reading.input.reader.parse(block)
        lines = zip(records.src.to_pylist(), records.tgt.to_pylist(), records.faults.reasons.tolist(), strict=True)
        for line, (src, tgt, reason) in enumerate(lines, block.first_line):
            reason = Reason.TOO_LONG if max(len(src), len(tgt)) > MAX_SIDE_BYTES else Reason(reason)
            if reason not in (Reason.NONE, Reason.BLANK, Reason.SCORE, *skipped):
                name = reading.names[records.faults.files[line - block.first_line]]
                raise UserError(f"{name}:{line} is unusable ({reason.name.lower()}), and a test set must be whole.")
            if reason not in skipped:
                rows.append(shared | {"line": len(rows) + 1, "src": src, "references": [tgt]})
                size += len(src) + len(tgt)
        if len(rows) > MAX_LINES or size > MAX_CHARACTERS:
            raise UserError(f"{reading.names[0]} is past the limit for a test set: {MAX_LINES:,} lines or 100 MB.")
    return rows
