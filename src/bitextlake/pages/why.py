"""One input line's story, from the tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from bitextlake.base import ids
from bitextlake.base.display import table
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, find_corpus
from bitextlake.corpus.scores import scores_of
from bitextlake.corpus.tables import Source, SourceFile
from bitextlake.corpus.verdicts import outdated_commands
from bitextlake.engine.storage.locate import locate
from bitextlake.lake.lake import Lake

Row = dict[str, Any]
Story = Iterator[tuple[str, object]]

_REJECTS = {
    "header": "it is the header, or a title above it",
    "blank": "it is blank",
    "too_long": "it is too long",
    "encoding": "it is not valid UTF-8",
    "syntax": "it is not well-formed, or nests too deeply",
    "columns": "it does not have the file's usual number of columns",
    "language": "it lacks one of the two languages",
    "score": "its score is not a number",
    "empty": "a side is empty",
}
_PARTIAL_MATCHES = {
    "part": "a side is a piece of the text at",
    "contains": "a side contains a sentence of",
    "passage": "a side shares a long passage with",
}


def find_line(corpora: Sequence[Corpus], file: str, line: int) -> list[tuple[Corpus, int]]:
    """Each corpus that read the file, with the line's id there. A path is tried first, then a name."""
    inputs = [(corpus, source, found) for corpus in corpora for source in corpus.sources for found in _numbered(source)]
    path, name = locate(file).path, file.rpartition("/")[2]
    matches = (
        [entry for entry in inputs if entry[2].path == path]
        or [entry for entry in inputs if entry[2].name == file]
        or [entry for entry in inputs if entry[2].path.endswith(f"/{file}")]
        or [entry for entry in inputs if entry[2].name.rpartition("/")[2] == name]
    )
    if not matches:
        raise UserError(f"No corpus was read from {file}. {suggestion(name, sorted({e[2].name for e in inputs}))}")
    places = [(corpus, ids.pair_id(source.ordinal, line)) for corpus, source, _ in matches if line <= source.lines]
    if not places:
        raise UserError(f"{file} has only {max(source.lines for _, source, _ in matches):,} lines.")
    return places


def _numbered(source: Source) -> list[SourceFile]:
    """The files whose lines are those of the source."""
    return [source.files[0].model_copy(update={"name": source.name, "path": ""})] if source.is_mined else source.files


def tell(lake: Lake, corpus: Corpus, pair_id: int) -> str:
    if pair := _row(lake, "pairs", corpus, pair_id):
        story = [
            *_texts(corpus, pair),
            *_verdict(lake, corpus, pair_id),
            *_measured(lake, corpus, pair_id),
            *_scores(lake, corpus, pair),
            *_exclusions(lake, corpus, pair_id),
        ]
    else:
        reject = _row(lake, "rejects", corpus, pair_id)
        assert reject
        story = [
            ("bytes", reject["raw"][:2000]),
            ("verdict", f"rejected ({reject['reason']}): {_REJECTS[reject['reason']]}"),
        ]
    return table([], [("line", f"{_place(corpus, pair_id)} of {corpus}, pair_id {pair_id}"), *story])


def _row(lake: Lake, name: str, corpus: Corpus, pair_id: int) -> Row | None:
    return next(iter(lake.look_up(name, [corpus.key], "pair_id", pair_id).rows), None)


def _place(corpus: Corpus, pair_id: int) -> str:
    return f"{corpus.sources[pair_id >> ids.LINE_BITS].name}:{pair_id & ids.MAX_LINE}"


def _texts(corpus: Corpus, pair: Row, indent: str = "") -> Story:
    for language, side in zip(corpus.lang_pair.split("-"), ("src", "tgt"), strict=True):
        yield indent + language, pair[side]
        if pair[f"raw_{side}"] is not None and not indent:
            yield "as read", repr(pair[f"raw_{side}"])
    if pair["publisher_score"] is not None:
        yield indent + "score", f"{pair['publisher_score']:g}"


def _match(lake: Lake, corpus: Corpus, pair_id: int) -> Story:
    pair = _row(lake, "pairs", corpus, pair_id)
    assert pair
    return _texts(corpus, pair, "its ")


def _relation(found: Row) -> str:
    return f"{found['kind']} duplicate" + (
        f" (similarity {found['similarity']:.2f})" if found["kind"] == "fuzzy" else ""
    )


def _how_it_matches(exclusion: Row) -> str:
    if exclusion["reason"] == "other_corpus":
        return f"{_relation(exclusion)} of"
    return _PARTIAL_MATCHES.get(exclusion["kind"]) or f"{_relation(exclusion)} of a side of"


def _verdict(lake: Lake, corpus: Corpus, pair_id: int) -> Story:
    if commands := outdated_commands(lake.state, corpus):
        yield "verdict", f"none, because the findings are stale or unfinished: run `{next(iter(commands.values()))}`"
    elif failure := _row(lake, "failures", corpus, pair_id):
        yield "verdict", f"dropped: {', '.join(failure['reasons'])}"
    elif duplicate := _row(lake, "duplicates", corpus, pair_id):
        yield ("verdict", f"dropped: {_relation(duplicate)} of {_place(corpus, duplicate['kept_id'])}, which is kept")
        yield from _match(lake, corpus, duplicate["kept_id"])
    elif not lake.state.get("duplicates", corpus.key):
        yield "verdict", "kept; the corpus has not been deduplicated"
    else:
        copies = lake.look_up("duplicates", [corpus.key], "kept_id", pair_id).total
        yield "verdict", f"kept, in place of {copies:,} duplicate{'s' * (copies > 1)}" if copies else "kept"


def _measured(lake: Lake, corpus: Corpus, pair_id: int) -> Story:
    if row := _row(lake, "checks", corpus, pair_id):
        values = {name: value for name, value in row.items() if name not in PAIR_KEY}
        shown = {name: f"{value:.2f}" if isinstance(value, float) else value for name, value in values.items()}
        for code, side in zip(corpus.lang_pair.split("-"), ("src_", "tgt_"), strict=True):
            yield f"{code} checks", ", ".join(f"{n[4:]} {shown.pop(n)}" for n in list(shown) if n.startswith(side))
        yield "pair checks", ", ".join(f"{name} {value}" for name, value in shown.items())


def _scores(lake: Lake, corpus: Corpus, pair: Row) -> Story:
    if corpus.sources[pair["pair_id"] >> ids.LINE_BITS].is_mined:
        yield (
            "mined from",
            " and ".join(f"{pair['meta'][side + '_doc']}:{pair['meta'][side + '_line']}" for side in ("src", "tgt")),
        )
    if keys := [made.key for made in scores_of(lake.state, corpus).values()]:
        for row in lake.look_up("scores", keys, "pair_id", pair["pair_id"]).rows:
            features = " ".join(f"{feature:.2f}" for feature in row["features"] or [])
            mark = " (predicted)" * bool(scores_of(lake.state, corpus)[row["scorer"]].details.get("predicted_by"))
            yield row["scorer"], f"{row['score']:g}{mark}" + (f" (features {features})" if features else "")


def _exclusions(lake: Lake, corpus: Corpus, pair_id: int) -> Story:
    exports = {made.key: made for made in lake.state.of_table("exclusions") if made.key[0] == corpus.lang_pair}
    rows = lake.look_up("exclusions", exports, "pair_id", pair_id).rows
    for found in (row for row in rows if row["corpus"] == corpus.name):
        left_out = (
            f"left out of {exports[corpus.lang_pair, found['export_id']].details['out']}: {_how_it_matches(found)}"
        )
        if found["reason"] == "test":
            yield "export", f"{left_out} line {found['matched_id']} of the test set {found['matched_corpus']}"
        else:
            other = find_corpus(lake, (corpus.lang_pair, found["matched_corpus"]))
            assert other
            held_out = ", which is held out" if found["reason"] == "held_out" else ""
            yield "export", f"{left_out} {_place(other, found['matched_id'])} in {other.name}{held_out}"
            yield from _match(lake, other, found["matched_id"])
