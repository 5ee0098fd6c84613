"""Learns a lexicon from sentence pairs, or the parts of one that an import lacks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError
from bitextlake.methods.align.in_process import learn_model
from bitextlake.methods.align.model import MAX_TOKENS, Model
from bitextlake.methods.lexacc.lexicon import TRANSLATIONS, Lexicon, Side
from bitextlake.methods.lexacc.measure import Lexacc
from bitextlake.methods.lexicon.morphology import endings, function_words, likely_function_words
from bitextlake.methods.lexicon.weights import Fit, fit_weights
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged, row_numbers
from bitextlake.text.tokens import Tokens, tokenise

LEAST_PAIRS = 1000
HELD_OUT = 3000
"""At most so many pairs, and at most a tenth, are kept from the aligner to fit the weights on."""
DISCOUNT = 1.0
"""Taken from every count, so that no pair is its own evidence when the corpus that was learned from is scored."""
LEAST_PROBABILITY = 0.01
MOST_LINKS = 70_000_000
"""The aligner weighs each word of a pair against each word of its other side. So many such links take it about 13
seconds, and are those of 200,000 pairs with 19 tokens a side."""

KEY_COLUMNS = ["src_hash", "tgt_hash", "src_tokens", "tgt_tokens"]
"""Those of `pairs` that `usable_pairs` needs beside the text."""

_PAIRS_AT_ONCE = 10_000


def usable_pairs(pairs: pa.Table, size: int) -> pa.Table:
    """The first `size` with distinct keys, which are not copies of their source."""
    is_short = (pc.field("src_tokens") <= MAX_TOKENS) & (pc.field("tgt_tokens") <= MAX_TOKENS)
    usable = pairs.filter((pc.field("src_hash") != pc.field("tgt_hash")) & is_short)
    keys = usable.select(["src_hash", "tgt_hash"]).append_column("place", pa.array(np.arange(len(usable))))
    firsts = keys.group_by(["src_hash", "tgt_hash"], use_threads=False).aggregate([("place", "min")])["place_min"]
    if len(firsts) < LEAST_PAIRS:
        raise UserError(
            f"There are only {len(firsts):,} distinct kept pairs, and a lexicon needs at least {LEAST_PAIRS:,}. "
            "Add a corpus, import a dictionary, or use --scorer labse, which needs no lexicon."
        )
    return usable.select(["src", "tgt"]).take(firsts.sort()[:size])


def learn_lexicon(
    sources: pa.Array, targets: pa.Array, languages: Sequence[str], most_links: float, imported: Lexicon | None
) -> tuple[Lexicon, Fit, int]:
    """From pairs in random order, which it takes from the front until they have `most_links`.

    Also gives what the held-out pairs show of it, and how many pairs were used.
    """
    held = min(HELD_OUT, len(sources) // 10)
    sides = _tokenised(sources[held:], targets[held:], languages, most_links)
    is_short = np.maximum(*(np.diff(tokens.offsets) for tokens in sides)) <= MAX_TOKENS
    words, sentences, frequencies = map(list, zip(*(_by_frequency(side, is_short) for side in sides), strict=True))
    if not imported:
        model = learn_model(sentences[0], sentences[1], frequencies)
        forward, backward = (translation_table(model, words, frequencies[side], side) for side in (0, 1))
        imported = Side(languages[0], forward), Side(languages[1], backward)
    first, second = completed(imported, list(map(function_words, words, frequencies)))
    fit = fit_weights(Lexacc((first, second)), sources[:held], targets[:held])
    return (replace(first, weights=fit.weights[0]), replace(second, weights=fit.weights[1])), fit, held + len(is_short)


def _tokenised(sources: pa.Array, targets: pa.Array, languages: Sequence[str], most_links: float) -> list[Tokens]:
    """Each side of the pairs from the front, until they have so many links."""
    parts, links = [], 0
    for start in range(0, len(sources), _PAIRS_AT_ONCE):
        texts = (side.slice(start, _PAIRS_AT_ONCE) for side in (sources, targets))
        parts.append(list(map(tokenise, texts, languages)))
        ours, theirs = (np.diff(tokens.offsets) for tokens in parts[-1])
        if (links := links + (ours * theirs)[np.maximum(ours, theirs) <= MAX_TOKENS].sum()) >= most_links:
            break
    return [_joined(side) for side in zip(*parts, strict=True)]


def _joined(parts: Sequence[Tokens]) -> Tokens:
    every = pa.concat_arrays([part.words for part in parts]).dictionary_encode()
    of_parts = np.split(every.indices.to_numpy(), np.cumsum([len(part.words) for part in parts[:-1]], dtype=int))
    ids = np.concatenate([numbers[part.ids] for numbers, part in zip(of_parts, parts, strict=True)])
    return Tokens(every.dictionary, ids, np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])))


def _by_frequency(tokens: Tokens, is_used: Array) -> tuple[pa.Array, Ragged, Array]:
    """The words from the commonest down, the sentences as places among those, and how often each word occurs.

    A sentence that is not used is empty.
    """
    ids, starts = Ragged(tokens.ids, tokens.offsets).where(np.repeat(is_used, np.diff(tokens.offsets)))
    counts = np.bincount(ids, minlength=len(tokens.words))
    ranked = pa.table({"count": counts, "word": tokens.words})
    order = pc.sort_indices(ranked, [("count", "descending"), ("word", "ascending")]).to_numpy()
    used = order[: np.count_nonzero(counts)]
    return tokens.words.take(used), Ragged(np.argsort(order).astype(np.int32)[ids], starts), counts[used]


def translation_table(model: Model, vocabularies: list[pa.Array], frequencies: Array, side: int) -> pa.Table:
    """For the words of one side, by falling frequency and probability."""
    ours, theirs = [row_numbers(model.starts), model.targets][:: 1 - 2 * side]
    words, translations = vocabularies[:: 1 - 2 * side]
    chances = (model.counts - DISCOUNT) / frequencies[ours]
    rows = np.flatnonzero(chances >= LEAST_PROBABILITY)
    rows = rows[np.lexsort((theirs[rows], -chances[rows], ours[rows]))]
    columns = [words.take(ours[rows]), translations.take(theirs[rows]), np.minimum(chances[rows], 1).round(5)]
    return pa.table(columns, names=TRANSLATIONS.names).cast(TRANSLATIONS)


def completed(lexicon: Lexicon, commonest: list[list[str]] | None = None) -> Lexicon:
    """With the lists that it lacks made from its tables, unless the `commonest` words of a corpus are given."""
    given = commonest or [likely_function_words(other.translations) for other in lexicon[::-1]]
    first, second = (
        replace(side, function_words=side.function_words or words, endings=side.endings or endings(side.translations))
        for side, words in zip(lexicon, given, strict=True)
    )
    return first, second
