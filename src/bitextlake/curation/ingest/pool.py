"""Reads a pool of sentences into `monolingual`."""

from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.ids import pair_id
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import Corpus, refuse_changed_inputs
from bitextlake.corpus.files.finding import InputFile, data_files
from bitextlake.corpus.tables import Source
from bitextlake.curation.ingest.options import PoolOptions
from bitextlake.curation.ingest.plan import record
from bitextlake.engine.batches import Columns
from bitextlake.engine.session import size_session
from bitextlake.formats import names, tsv
from bitextlake.formats.field_reader import FieldReader, FieldRecord, say_layout
from bitextlake.formats.fields import Fields, NoHeaderError, TextField
from bitextlake.formats.markup import is_blank_or_fence
from bitextlake.formats.plain import numbered_lines
from bitextlake.formats.recognition import format_of
from bitextlake.formats.segments import Side
from bitextlake.formats.sides import PlainSide, is_one_column, whole
from bitextlake.formats.wmt import AS_SOURCE, WmtSide
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.mapping import stage_from_folder
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.text.lid.guess import looks_swapped
from bitextlake.text.normalise import PROFILES

VERSION = 1
METADATA = ("domain", "topic", "url", "date")

_COLUMNS = {
    "text": ["text", "sentence", "source_text", "segment", "content"],
    "domain": ["domain"],
    "topic": ["topic"],
    "url": ["url", "link"],
    "date": ["date", "datetime", "time", "timestamp", "created"],
}
_SPOOL = "sentence_id BIGINT, file STRING, line BIGINT, " + ", ".join(f"`{name}` STRING" for name in _COLUMNS)
_SCHEMA = pa.schema(
    {"sentence_id": pa.int64(), "file": pa.string(), "line": pa.int64()} | dict.fromkeys(_COLUMNS, pa.string())
)
_ROWS_PER_PART = 50_000


def pool_files(options: PoolOptions) -> list[InputFile]:
    return data_files(options.files, options.encoding)


def pool_settings(options: PoolOptions) -> dict[str, object]:
    return options.model_dump(include=set(PoolOptions.model_fields) - {"files", "replace"})


def pool_fingerprint(options: PoolOptions) -> str:
    return fingerprint(VERSION, pool_settings(options), [(f.name, f.part, f.digest) for f in pool_files(options)])


def check_language(langs: Direction, options: PoolOptions) -> None:
    """Of two languages, the text is taken to be in the second. Refuses a file that is clearly in the first."""
    for file in pool_files(options):
        texts = [str(row["text"]) for row in islice(pool_rows(file, 0, langs.target, options), 200)]
        if looks_swapped([], texts, langs):
            raise UserError(f"{file.name} looks like {langs.source}, not {langs.target}. Give --langs {langs.source}.")


def find_pool(lake: Lake, language: str, name: str) -> SliceRecord:
    if not (made := lake.state.get("monolingual", (language, name))):
        known = suggestion(
            name, [made.key[1] for made in lake.state.of_table("monolingual") if made.key[0] == language]
        )
        raise UserError(f"The lake holds no {language} pool named {name}. {known} Give its files to read it.")
    return made


def load_pool(lake: Lake, language: str, name: str, options: PoolOptions) -> SliceRecord:
    """Without files, the pool of that name. With them, it is read unless the lake holds them already."""
    if not (files := pool_files(options)):
        refuse_changed_inputs([Corpus.of(made := find_pool(lake, language, name))])
        return made
    content = pool_fingerprint(options)
    made, before = (
        SliceRecord(table="monolingual", key=(language, name), fingerprint=content),
        lake.state.get("monolingual", (language, name)),
    )
    held = Corpus.of(before).sources if before else []
    if lake.state.holds(made):
        return lake.state.slices[made.name]
    if not options.replace and {source.files[0].path for source in held} - {file.location.path for file in files}:
        raise UserError(f"The pool {name} was read from {held[0].files[0].path}. Give --replace, or another --corpus.")

    def normalise(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for batch in batches:
            columns = {column: batch[column] for column in batch.column_names}
            columns |= {column: PROFILES["safe"].apply(batch[column]) for column in ("text", "domain", "topic")}
            yield columns | {"language": pa.repeat(language, len(batch)), "corpus": pa.repeat(name, len(batch))}

    sources = []
    with scratch_space(lake) as scratch:
        folder = scratch.folder()
        for ordinal, file in enumerate(files):
            say_layout(file.name, _reader(file, language, options).describe())
            rows, count, has_text = pool_rows(file, ordinal, language, options), 0, False
            while part := list(islice(rows, _ROWS_PER_PART)):
                with (folder / f"{ordinal}-{count}.parquet").create() as stream:
                    pq.write_table(pa.Table.from_pylist(part, _SCHEMA), stream, compression="none")
                count += len(part)
                has_text = has_text or any(str(row["text"]).strip() for row in part)
            if not has_text:
                raise UserError(f"{file.name} holds no sentence.")
            origin = [record(file, file.name, file.digest)]
            sources.append(
                Source(
                    ordinal=ordinal, files=origin, settings=pool_settings(options) | {"made_by": "read"}, lines=count
                )
            )
        size_session(sum(source.lines for source in sources))
        staged = stage_from_folder(lake, folder, _SPOOL, normalise, "monolingual")
    made.details = {"sources": [source.model_dump() for source in sources]}
    lake.commit([Change("monolingual", [made], staged)])
    return made


def pool_rows(file: InputFile, ordinal: int, language: str, options: PoolOptions) -> Iterator[dict[str, object]]:
    domain = {"domain": names.corpus_name(file.name, keep_languages=True)} if options.domain_per_file else {}
    for line, found in _records(file, language, options):
        cells = {name: found.get(name, "") if name == "text" else found.get(name, "").strip() for name in _COLUMNS}
        yield {"sentence_id": pair_id(ordinal, line), "file": file.name, "line": line, **cells, **domain}


def _records(file: InputFile, language: str, options: PoolOptions) -> Iterator[FieldRecord]:
    reader = _reader(file, language, options)
    if isinstance(reader, FieldReader):
        return (record for record in reader.records() if not is_blank_or_fence(record[1]["text"]))
    if isinstance(reader, PlainSide):  # Monolingual text can be very large, and a segment for each line costs time.
        runs = numbered_lines(file, reader.may_be_markup)
        return (
            (at, {"text": text})
            for first, run in runs
            for at, text in enumerate(run.to_pylist(), first)
            if not is_blank_or_fence(text)
        )
    return (
        (each.number, {**each.meta, "text": each.text}) for each in whole(reader) if not is_blank_or_fence(each.text)
    )


def _reader(file: InputFile, language: str, options: PoolOptions) -> FieldReader | Side:
    """`source` is the last guess at the text, since it often names the publisher."""
    chosen = {name: getattr(options, f"{name}_col") for name in _COLUMNS}
    wanted = _COLUMNS | {"text": [*_COLUMNS["text"], language, "src", "source"]}
    fields = Fields(wanted, ["text"], chosen, text=TextField("text", language))
    if options.format == "text":
        return PlainSide(file, may_be_markup=True)
    if not (options.format or file.is_table) and format_of(file) == "wmt":
        return WmtSide.for_file(file, language, AS_SOURCE)
    if not any(chosen.values()) and options.format in (None, "tsv") and is_one_column(file, fields):
        first = next((row for row in tsv.first_rows(file) if any(map(str.strip, row))), [])
        if not fields.places(first):
            return PlainSide(file)
    try:
        return FieldReader.for_file(file, fields, options.format)
    except NoHeaderError as error:
        raise UserError(f"{error} Give --text-col, or to ingest --tgt-col, with a name or a number.") from None
