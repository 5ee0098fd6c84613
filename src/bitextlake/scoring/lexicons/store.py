"""The versions of a language pair's lexicon in the lake.

A version never goes stale. Were it to do so with its corpus, it would take days of scoring with it.
"""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.progress import note
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import PAIRS, SCORES
from bitextlake.engine.batches import Columns
from bitextlake.engine.pieces import stream
from bitextlake.lake import LakeReader, LakeView, Slice
from bitextlake.methods.lexacc.lexicon import TRANSLATIONS, Lexicon, Side
from bitextlake.scoring.rows import basis_of
from bitextlake.scoring.tables import LEXICONS, LexiconFacts, LexiconKey

ENOUGH_PAIRS = 10_000
GOOD_AUC = 0.95
LEXACC_VERSION = 1

StoredLexicon = Slice[LexiconKey, LexiconFacts]

_STORED = ["language", "kind", "entry", "translation", "value"]
_LISTS = {"function_word": "function_words", "ending": "endings"}
_WEIGHTS = {"weight": "weights", "original_weight": "original_weights"}


def versions(lake: LakeView, lang_pair: str, named: str | None = None) -> list[StoredLexicon]:
    """From oldest to newest: all, or those with that name or number."""
    held = sorted(lake.all(LEXICONS, lang_pair), key=lambda lexicon: int(lexicon.key.version))
    return [lexicon for lexicon in held if named in (None, lexicon.key.version, lexicon.facts.label)]


def find_lexicon(lake: LakeView, lang_pair: str, named: str | None) -> StoredLexicon:
    if matching := versions(lake, lang_pair, named):
        return matching[-1]
    if named and (held := versions(lake, lang_pair)):
        known = dict.fromkeys(name for each in held for name in (each.key.version, each.facts.label) if name)
        raise UserError(f"The lake has no {lang_pair} lexicon {named}. {suggestion(named, known)}")
    raise UserError(f"The lake has no {lang_pair} lexicon. Learn one with `bitextlake lexicon --langs {lang_pair}`.")


def scorer_identity(lexicon: StoredLexicon, original: bool) -> object:
    """All that decides the scores of LEXACC, or of its 2012 form, with that lexicon."""
    return "lexacc", LEXACC_VERSION, lexicon.fingerprint, original


def wants_learning(lake: LakeView, corpora: Sequence[Corpus]) -> bool:
    """Whether the lake has no lexicon, or one that these corpora have outgrown, such as that of a trial run.

    A new one throws every score away. So one whose corpora have changed stays, while they are mostly scored by it.
    """
    if not (held := versions(lake, corpora[0].lang_pair)):
        return True
    latest = held[-1]
    if latest.facts.imported:
        return False
    is_outgrown = latest.facts.pairs < min(ENOUGH_PAIRS, sum(corpus.pairs for corpus in corpora) / 2)
    if set(latest.facts.corpora) != {corpus.name for corpus in corpora}:
        return is_outgrown
    scored = sum(_scored_by(lake, corpus, latest) for corpus in corpora)
    is_mostly_scored = 2 * scored >= sum(corpus.pairs for corpus in corpora)
    return lake.is_outdated(latest) and (is_outgrown or not is_mostly_scored)


def _scored_by(lake: LakeView, corpus: Corpus, lexicon: StoredLexicon) -> int:
    """How many of its pairs have a score by that lexicon, also if that was spared when the corpus changed."""
    scores = lake.get(SCORES, (*corpus.key, "lexacc"))
    if not scores or not scores.has_rows:
        return 0
    pairs_then = scores.inputs[PAIRS.at(corpus.key)]
    bases = [basis_of(scorer_identity(lexicon, original), pairs_then) for original in (False, True)]
    return scores.facts.pairs if scores.facts.basis in bases else 0


def label(lexicon: StoredLexicon) -> str:
    return f"lexicon {lexicon.key.version}" + (f" ({lexicon.facts.label})" if lexicon.facts.label else "")


def describe(lexicon: StoredLexicon) -> str:
    facts = lexicon.facts
    text = f"The {lexicon.key.lang_pair} {label(lexicon)} has {facts.entries:,} translations,"
    if not facts.corpora:
        return f"{text} imported."
    origin = "imported and fitted on" if facts.imported else "learned from"
    return (
        f"{text} {origin} {facts.pairs:,} pairs of {', '.join(facts.corpora)}.\n"
        f"It tells held-out pairs from shuffled ones with an AUC of {facts.auc:.3f}. "
        f"Below a score of {facts.threshold:.2f}, a pair is probably not a translation."
    )


def warn_if_weak(lexicon: StoredLexicon) -> None:
    facts = lexicon.facts
    if not facts.imported and facts.pairs < ENOUGH_PAIRS:
        note(f"{facts.pairs:,} pairs leave many words unknown. A good lexicon needs {ENOUGH_PAIRS:,} or more.")
    if facts.auc is not None and facts.auc < GOOD_AUC:
        note("The AUC is low: either many of the pairs are misaligned, or the lexicon is weak.")


def lexicon_rows(key: LexiconKey, lexicon: Lexicon) -> Iterator[Columns]:
    for side in lexicon:
        tables = {"translation": side.translations.rename_columns(["entry", "translation", "value"])}
        tables |= {kind: pa.table({"entry": getattr(side, name)}) for kind, name in _LISTS.items()}
        for kind, name in _WEIGHTS.items():
            weights = getattr(side, name)
            tables[kind] = pa.table({"entry": [f"f{at + 1}" for at in range(len(weights))], "value": weights})
        for kind, table in tables.items():
            shared = key._asdict() | {"language": side.language, "kind": kind}
            for batch in table.to_batches():
                columns = {name: pa.repeat(value, len(batch)) for name, value in shared.items()}
                yield columns | dict(zip(batch.column_names, batch.columns, strict=True))


def load_lexicon(lake: LakeReader, lexicon: StoredLexicon) -> Lexicon:
    rows = pa.Table.from_batches(stream(lake.pieces(LEXICONS, [lexicon.key]), _STORED))

    def side(language: str) -> Side:
        def of_kind(kind: str) -> pa.Table:
            return rows.filter((pc.field("language") == language) & (pc.field("kind") == kind))

        translations = of_kind("translation").select(["entry", "translation", "value"])
        lists = {name: of_kind(kind)["entry"].to_pylist() for kind, name in _LISTS.items()}
        lists |= {name: of_kind(kind).sort_by("entry")["value"].to_pylist() for kind, name in _WEIGHTS.items()}
        return Side(language, translations.rename_columns(TRANSLATIONS.names).cast(TRANSLATIONS), **lists)

    first, second = lexicon.key.lang_pair.split("-")
    return side(first), side(second)
