"""The versions of a language pair's lexicon in the lake.

A version rests on no other slice. Were it to go stale with its corpus, it would take days of scoring with it.
"""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.schema import schemas
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.rows import to_arrow
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord, State
from bitextlake.methods.lexicon.lexicon import TRANSLATIONS, Lexicon, Side

ENOUGH_PAIRS = 10_000

_LISTS = {"function_word": "function_words", "ending": "endings"}
_WEIGHTS = {"weight": "weights", "original_weight": "original_weights"}


def versions(state: State, lang_pair: str, named: str | None = None) -> list[SliceRecord]:
    """From oldest to newest: all, or those with that name or number."""
    held = sorted(
        (made for made in state.of_table("lexicons") if made.key[0] == lang_pair), key=lambda m: int(m.key[1])
    )
    return [made for made in held if named in (None, made.key[1], made.details["label"])]


def find_lexicon(state: State, lang_pair: str, named: str | None) -> SliceRecord:
    if found := versions(state, lang_pair, named):
        return found[-1]
    if named and (held := versions(state, lang_pair)):
        known = dict.fromkeys(name for made in held for name in (made.key[1], made.details["label"]) if name)
        raise UserError(f"The lake has no {lang_pair} lexicon {named}. {suggestion(named, known)}")
    raise UserError(f"The lake has no {lang_pair} lexicon. Learn one with `bitextlake lexicon --langs {lang_pair}`.")


def is_outdated(state: State, made: SliceRecord) -> bool:
    """Whether a corpus that it was learned from has changed since."""
    return any(state.fingerprint_of(name) != then for name, then in made.details["inputs"].items())


def wants_learning(state: State, corpora: Sequence[Corpus]) -> bool:
    """Whether the lake has no lexicon, or one that these corpora have outgrown, such as that of a trial run."""
    for latest in versions(state, corpora[0].lang_pair)[-1:]:
        found = latest.details
        if found["imported"]:
            return False
        if set(found["corpora"]) == {corpus.name for corpus in corpora}:
            return is_outdated(state, latest)
        return bool(found["pairs"] < min(ENOUGH_PAIRS, sum(corpus.pairs for corpus in corpora) / 2))
    return True


def label(made: SliceRecord) -> str:
    return f"lexicon {made.key[1]}" + (f" ({made.details['label']})" if made.details["label"] else "")


def describe(made: SliceRecord) -> str:
    found = made.details
    origins = ["imported"] * found["imported"]
    if found["corpora"]:
        origins.append(
            f"{'fitted on' if origins else 'learned from'} {found['pairs']:,} pairs of {', '.join(found['corpora'])}"
        )
    text = f"The {made.key[0]} {label(made)} has {found['entries']:,} translations, {' and '.join(origins)}."
    if found["corpora"]:
        text += f"\nIt tells held-out pairs from shuffled ones with an AUC of {found['auc']:.3f}."
        text += f" Below a score of {found['threshold']:.2f}, a pair is probably not a translation."
    return text


def save_lexicon(
    lake: Lake, lang_pair: str, lexicon: Lexicon, fingerprint: str, details: dict[str, Any]
) -> SliceRecord:
    from bitextlake.engine.ddl import arrow_schema
    from bitextlake.engine.session import size_session

    size_session(details["entries"])
    version = max((int(made.key[1]) for made in versions(lake.state, lang_pair)), default=0) + 1
    schema, parts = arrow_schema(schemas()["lexicons"].ddl), []
    for side in lexicon:
        tables = {"translation": side.translations.rename_columns(["entry", "translation", "value"])}
        tables |= {kind: pa.table({"entry": getattr(side, name)}) for kind, name in _LISTS.items()}
        for kind, name in _WEIGHTS.items():
            weights = getattr(side, name)
            tables[kind] = pa.table({"entry": [f"f{at + 1}" for at in range(len(weights))], "value": weights})
        for kind, table in tables.items():
            shared = {"lang_pair": lang_pair, "version": version, "language": side.language, "kind": kind}
            columns = [
                table[name] if name in table.column_names else pa.repeat(shared.get(name), len(table))
                for name in schema.names
            ]
            parts.append(pa.table(columns, names=schema.names).cast(schema))
    made = SliceRecord(table="lexicons", key=(lang_pair, str(version)), fingerprint=fingerprint, details=details)
    files = lake.created("lexicons").stage_batches(pa.concat_tables(parts).to_batches())
    lake.commit([Change("lexicons", [made], files)])
    return made


def load_lexicon(lake: Lake, made: SliceRecord) -> Lexicon:
    rows = to_arrow(lake.read("lexicons", [made.key]).drop("lang_pair", "version"))

    def side(language: str) -> Side:
        def of_kind(kind: str) -> pa.Table:
            return rows.filter((pc.field("language") == language) & (pc.field("kind") == kind))

        translations = of_kind("translation").select(["entry", "translation", "value"])
        found = {name: of_kind(kind)["entry"].to_pylist() for kind, name in _LISTS.items()}
        found |= {name: of_kind(kind).sort_by("entry")["value"].to_pylist() for kind, name in _WEIGHTS.items()}
        return Side(language, translations.rename_columns(TRANSLATIONS.names).cast(TRANSLATIONS), **found)

    first, second = made.key[0].split("-")
    return side(first), side(second)
