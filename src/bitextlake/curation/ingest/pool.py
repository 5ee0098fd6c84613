"""Reads a pool of sentences into `monolingual`."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.ids import pair_id
from bitextlake.base.keys import PoolKey
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import Corpus, refuse_changed_inputs
from bitextlake.corpus.files.finding import InputFile, data_files
from bitextlake.corpus.tables import MONOLINGUAL, Source, SourceFacts, SourceSettings
from bitextlake.curation.ingest.options import PoolOptions
from bitextlake.curation.ingest.plan import record
from bitextlake.engine.batches import Columns
from bitextlake.engine.pieces import pieces_in
from bitextlake.engine.storage.location import Location
from bitextlake.formats import names, tsv
from bitextlake.formats.field_reader import field_side, say_layouts_of
from bitextlake.formats.fields import Fields, NoHeaderError, TextField
from bitextlake.formats.markup import is_blank_or_fence
from bitextlake.formats.recognition import format_of
from bitextlake.formats.segments import Side, whole
from bitextlake.formats.sides import PlainSide, is_one_column
from bitextlake.formats.wmt import AS_SOURCE, WmtSide
from bitextlake.lake import Inputs, LakeView, Output, Slice, Step, Target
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
_SCHEMA = pa.schema(
    {"sentence_id": pa.int64(), "file": pa.string(), "line": pa.int64()} | dict.fromkeys(_COLUMNS, pa.string())
)
_ROWS_PER_PART = 50_000


def pool_files(options: PoolOptions) -> list[InputFile]:
    return data_files(options.files, options.encoding)


def _settings(options: PoolOptions) -> dict[str, Any]:
    return options.model_dump(include=set(PoolOptions.model_fields) - {"files", "replace"})


def pool_fingerprint(options: PoolOptions) -> str:
    return fingerprint(VERSION, _settings(options), [(f.name, f.part, f.digest) for f in pool_files(options)])


def check_language(langs: Direction, options: PoolOptions) -> None:
    """Of two languages, the text is taken to be in the second. Refuses a file that is clearly in the first."""
    for file in pool_files(options):
        texts = [str(row["text"]) for row in islice(pool_rows(file, 0, langs.target, options), 200)]
        if looks_swapped([], texts, langs):
            raise UserError(f"{file.name} looks like {langs.source}, not {langs.target}. Give --langs {langs.source}.")


def find_pool(lake: LakeView, language: str, name: str) -> Slice[PoolKey, SourceFacts]:
    if not (pool := lake.get(MONOLINGUAL, PoolKey(language, name))):
        known = suggestion(name, [pool.key.corpus for pool in lake.all(MONOLINGUAL, language)])
        raise UserError(f"The lake holds no {language} pool named {name}. {known} Give its files to read it.")
    return pool


class ReadPool(Step[PoolKey, SourceFacts]):
    """Afterwards the lake holds the pool `key`. Without files there is nothing to make, and it must hold it already."""

    def __init__(self, language: str, name: str, options: PoolOptions) -> None:
        self.key, self._options, self._files = PoolKey(language, name), options, pool_files(options)

    def plan(self, lake: LakeView) -> list[Target[PoolKey, SourceFacts]]:
        if not self._files:
            refuse_changed_inputs([Corpus.of(find_pool(lake, *self.key))])
            return []
        target = Target(MONOLINGUAL, self.key, fingerprint=pool_fingerprint(self._options))
        if (before := lake.get(MONOLINGUAL, self.key)) and lake.due([target]) and not self._options.replace:
            paths = [source.files[0].path for source in before.facts.sources]
            if set(paths) - {file.location.path for file in self._files}:
                raise UserError(
                    f"The pool {self.key.corpus} was read from {paths[0]}. Give --replace, or another --corpus."
                )
        return [target]

    def compute(self, due: list[Target[PoolKey, SourceFacts]], inputs: Inputs) -> Iterator[Output]:
        folder, language = inputs.scratch.folder(), self.key.language
        say_layouts_of((file.name, _reader(file, language, self._options).describe()) for file in self._files)
        sources = [self._spool(file, ordinal, folder) for ordinal, file in enumerate(self._files)]
        inputs.resize(sum(source.lines for source in sources))
        rows = inputs.store_mapped(MONOLINGUAL, pieces_in(folder), _SCHEMA.names, partial(_normalised, self.key))
        yield Output().add_rows(rows).add(due[0], SourceFacts(sources=sources))

    def _spool(self, file: InputFile, ordinal: int, folder: Location) -> Source:
        rows, count, has_text = pool_rows(file, ordinal, self.key.language, self._options), 0, False
        while part := list(islice(rows, _ROWS_PER_PART)):
            with (folder / f"{ordinal}-{count}.parquet").create() as stream:
                pq.write_table(pa.Table.from_pylist(part, _SCHEMA), stream, compression="none")
            count += len(part)
            has_text = has_text or any(str(row["text"]).strip() for row in part)
        if not has_text:
            raise UserError(f"{file.name} holds no sentence.")
        settings = SourceSettings(**_settings(self._options), made_by="read")
        return Source(ordinal=ordinal, files=[record(file, file.name, file.digest)], settings=settings, lines=count)


def _normalised(key: PoolKey, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    for batch in batches:
        columns = {column: batch[column] for column in batch.column_names}
        columns |= {column: PROFILES["safe"].apply(batch[column]) for column in ("text", "domain", "topic")}
        yield columns | {column: pa.repeat(value, len(batch)) for column, value in key._asdict().items()}


def pool_rows(file: InputFile, ordinal: int, language: str, options: PoolOptions) -> Iterator[dict[str, object]]:
    domain = {"domain": names.corpus_name(file.name, keep_languages=True)} if options.domain_per_file else {}
    no_metadata = dict.fromkeys(METADATA, "") | domain
    for segment in whole(_reader(file, language, options)):
        if not is_blank_or_fence(text := segment.text):
            line, meta = segment.number, segment.meta
            about = {name: meta.get(name, "").strip() for name in METADATA} | domain if meta else no_metadata
            yield {"sentence_id": pair_id(ordinal, line), "file": file.name, "line": line, "text": text, **about}


def _reader(file: InputFile, language: str, options: PoolOptions) -> Side:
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
        return field_side(file, fields, options.format)
    except NoHeaderError as error:
        raise UserError(f"{error} Give --text-col, or to ingest --tgt-col, with a name or a number.") from None
