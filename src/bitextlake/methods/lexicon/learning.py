"""Learns a lexicon from sentence pairs, or the parts of one that an import lacks."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.engine.batches import Checkpoint
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import core_count
from bitextlake.methods.align.model import MAX_TOKENS, Model
from bitextlake.methods.align.training import count_words, numbered, train_model
from bitextlake.methods.lexacc.lexicon import TRANSLATIONS, Lexicon, Side
from bitextlake.methods.lexacc.measure import Lexacc
from bitextlake.methods.lexicon.morphology import endings, function_words, likely_function_words
from bitextlake.methods.lexicon.weights import Fit, fit_weights
from bitextlake.methods.sampling import sample, seeded_hash
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import row_numbers

LEAST_PAIRS = 1000
HELD_OUT = 3000
"""At most so many pairs, and at most a tenth, are kept from the aligner to fit the weights on."""
DISCOUNT = 1.0
"""Taken from every count, so that no pair is its own evidence when the corpus that was learned from is scored."""
LEAST_PROBABILITY = 0.01


def training_sample(pairs: DataFrame, size: int, seed: int, checkpoint: Checkpoint) -> tuple[DataFrame, int]:
    """Up to `size` pairs with distinct keys, which are not copies of their source, and their number."""
    usable = (F.col("src_hash") != F.col("tgt_hash")) & (F.greatest("src_tokens", "tgt_tokens") <= MAX_TOKENS)
    firsts, count = checkpoint(
        pairs.where(usable).groupBy("src_hash", "tgt_hash").agg(F.min("id").alias("id")).select("id")
    )
    if count < LEAST_PAIRS:
        raise UserError(
            f"There are only {count:,} distinct kept pairs, and a lexicon needs at least {LEAST_PAIRS:,}. "
            "Add a corpus, import a dictionary, or use --scorer labse, which needs no lexicon."
        )
    chosen = sample(firsts, size, seed) if count > size else firsts
    return checkpoint(pairs.join(chosen, "id", "semi").select("id", "src", "tgt"))


def learn_lexicon(
    pairs: DataFrame, count: int, languages: list[str], seed: int, imported: Lexicon | None, checkpoint: Checkpoint
) -> tuple[Lexicon, Fit]:
    """Also gives what the held-out pairs show of it."""
    hashed = pairs.withColumn("hash", seeded_hash(seed, "held out"))
    held = to_arrow(hashed.orderBy("hash").limit(min(HELD_OUT, count // 10)))
    rest = hashed.where(F.col("hash") > held["hash"][-1].as_py()).select("src", "tgt")
    rest = rest.repartition(core_count())
    words, frequencies = count_words(rest, languages)
    if not imported:
        model = train_model(numbered(rest, languages, words, checkpoint), frequencies)
        forward, backward = (translation_table(model, words, frequencies[side], side) for side in (0, 1))
        imported = Side(languages[0], forward), Side(languages[1], backward)
    first, second = completed(imported, list(map(function_words, words, frequencies)))
    fit = fit_weights(Lexacc((first, second)), *(held[side].combine_chunks() for side in ("src", "tgt")))
    return (replace(first, weights=fit.weights[0]), replace(second, weights=fit.weights[1])), fit


def translation_table(model: Model, vocabularies: list[pa.Array], frequencies: Array, side: int) -> pa.Table:
    """For the words of one side, by falling frequency and probability."""
    ours, theirs = [row_numbers(model.starts), model.targets][:: 1 - 2 * side]
    words, translations = vocabularies[:: 1 - 2 * side]
    chances = (model.counts - DISCOUNT) / np.maximum(frequencies[ours], 1)
    rows = np.flatnonzero((chances >= LEAST_PROBABILITY) & (ours < len(words)) & (theirs < len(translations)))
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
