"""Trains a phrase-based system. Its language model, alignment and table are made once for all that can share them."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pyspark.sql import functions as F

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.progress import note, working
from bitextlake.engine.columns import index_in
from bitextlake.engine.rows import union_of
from bitextlake.engine.session import task_progress
from bitextlake.engine.storage.location import Location
from bitextlake.lake import Output
from bitextlake.methods.align.model import MAX_TOKENS
from bitextlake.methods.metrics.surface import plain_bleu
from bitextlake.methods.phrase import mert
from bitextlake.methods.phrase.decoder import Decoder
from bitextlake.methods.phrase.features import untuned_weights
from bitextlake.methods.phrase.language_model import Estimator
from bitextlake.methods.phrase.scoring import MAX_ORIGINS
from bitextlake.methods.phrase.table import ALIGNED_DDL, align, phrase_table
from bitextlake.methods.phrase.vocabulary import Vocabulary, learn_vocabulary
from bitextlake.scoring.tables import COLLECTIONS
from bitextlake.text.buffers import Array
from bitextlake.translation.phrase.system import PhraseSystem
from bitextlake.translation.systems import MANIFEST, Part, shared_part
from bitextlake.translation.training.mono import Mono, lines_in, mono_sentences
from bitextlake.translation.training.system import Training

VERSION = 1
MOST_DEV_LINES = 5000
"""Of a longer dev set, lines are taken at even steps."""
MAX_TOKENS_OF_TEXT = 2 * 10**9
"""Counts have 32 bits."""


class PhraseTraining(Training):
    def _identity(self) -> object:
        return VERSION, self._options.rounds, self.data.options.seed, self.data.options.method, self.data.profile

    def _other_text(self) -> object:
        return [[mono.table.name, mono.key.corpus, part.facts()] for mono, part in self._mono]

    @cached_property
    def _mono(self) -> list[tuple[Mono, Part]]:
        inputs, direction, profile, tests = self._inputs, self._dev.direction, self.data.profile, self.data.tests
        fixes = self.data.fixes.get(direction.target, [])

        def cleaned(mono: Mono) -> Part:
            def make(part: Part) -> dict[str, Any]:
                inputs.resize(lines_in(mono))
                rows = part.save(mono_sentences(inputs, mono, direction, profile, fixes))
                return rows.agg(F.count("*").alias("sentences"), F.bit_xor(F.xxhash64("text"))).collect()[0].asDict()

            name = fingerprint("text", VERSION, mono.fingerprint, direction.target, profile, tests.fingerprint, *fixes)
            return shared_part(inputs, name, mono.key.corpus, make)

        return [(mono, cleaned(mono)) for mono in self.data.mono]

    def train(self) -> Output:
        """It takes the whole cluster."""
        began, inputs, contents = time.monotonic(), self._inputs, self.facts.contents
        if len(contents) + len(self._mono) > MAX_ORIGINS:
            raise UserError(f"A phrase-based system takes at most {MAX_ORIGINS} corpora and monolingual texts in all.")
        # The sort is stable, so of two that are equal in size, the one that was named first wins.
        largest_first = [share.corpus for share in sorted(contents, key=lambda share: -share.pairs)]
        is_mixture = self.data.options.method == "mixture" and len(largest_first) > 1
        normalised, (sources, references) = PhraseSystem(inputs, self.facts).normalised, self.dev_texts()
        step = -(-len(sources) // MOST_DEV_LINES)
        sources, references = sources[::step], references[::step]
        targets = list(map(normalised, references))

        language_model = self._language_model([text for texts in targets for text in texts])
        table, estimated = self._table(language_model, largest_first, is_mixture), language_model.facts()
        self._record(parts=[table.folder.name, language_model.folder.name], origins=largest_first if is_mixture else [])
        self._record(perplexity=estimated["perplexity"], lm_weights=estimated["weights"])
        if skipped := self.facts.pairs - table.facts()["pairs"]:
            note(
                f"{skipped:,} pairs have a side of over {MAX_TOKENS} tokens. Only the language model learns from them."
            )
        with working("tuning", task_progress), inputs.scratch_space() as scratch:
            model = PhraseSystem(inputs, self.facts).model
            self._tune(Decoder(model, normalised(sources), targets, scratch.checkpoint), references)
        self._record(seconds=time.monotonic() - began)

        def write_model(folder: Location) -> None:
            if not (table.exists() and language_model.exists()):
                raise ConflictError("`maintain` removed files that this run had not yet committed.")
            manifest = self.facts.model_dump_json(include={"parts", "origins", "weights"})
            (folder / MANIFEST).write_bytes(manifest.encode())

        return self._output(write_model)

    def _language_model(self, dev: Sequence[str]) -> Part:
        """A mined corpus whose whole collection is there needs no model of its own."""
        language, whole = self._dev.direction.target, {m.key.corpus for m in self.data.mono if m.table is COLLECTIONS}
        corpora = [share for share in self.facts.contents if share.corpus not in whole]
        names = [share.corpus for share in corpora]

        def make(part: Part) -> dict[str, Any]:
            self._inputs.resize(self.facts.pairs + sum(text.facts()["sentences"] for _, text in self._mono))
            own = self.pairs.read().where(F.col("corpus").isin(names)).select(index_in(names, F.col("corpus")), "tgt")
            others = (
                each.rows("text STRING").select(F.lit(n), "text") for n, (_, each) in enumerate(self._mono, len(names))
            )
            texts = union_of([own, *others]).toDF("component", "text")
            vocabulary, tokens = learn_vocabulary(texts.select("text"), language, is_cased=True)
            if tokens > MAX_TOKENS_OF_TEXT:
                raise UserError(f"The target text has over {MAX_TOKENS_OF_TEXT:,} tokens. Give --sample, or less text.")
            labels = [*names, *(f"{mono.key.corpus} (monolingual)" for mono in self.data.mono)]
            with self._inputs.scratch_space() as scratch:
                facts = Estimator(texts, len(labels), vocabulary, tokens, scratch.checkpoint).write(dev, part.save)
            facts |= {name: dict(zip(labels, facts[name], strict=True)) for name in ("weights", "perplexities")}
            return facts | {"vocabulary": vocabulary.model_dump(), "tokens": tokens}

        name = fingerprint("language model", VERSION, language, corpora, self._other_text(), dev)
        return shared_part(self._inputs, name, "language model", make)

    def _table(self, language_model: Part, largest_first: Sequence[str], is_mixture: bool) -> Part:
        alignment = fingerprint("alignment", VERSION, language_model.folder.name, self.facts.contents)

        def make_alignment(part: Part) -> dict[str, Any]:
            pairs = self.pairs.read().select(index_in(largest_first, F.col("corpus")).alias("origin"), "src", "tgt")
            source, tokens = learn_vocabulary(pairs.select("src"), self._dev.direction.source, is_cased=False)
            with self._inputs.scratch_space() as scratch:
                target = Vocabulary(**language_model.facts()["vocabulary"])
                aligned, count = align(pairs, [source, target], scratch.checkpoint)
                part.save(aligned)
            return {"vocabulary": source.model_dump(), "tokens": tokens, "pairs": count}

        def make(part: Part) -> dict[str, Any]:
            self._inputs.resize(self.facts.pairs)
            aligned = shared_part(self._inputs, alignment, "alignment", make_alignment)
            rows, facts = aligned.rows(ALIGNED_DDL), aligned.facts()
            part.save(phrase_table(rows if is_mixture else rows.withColumn("origin", F.lit(0)), facts["tokens"]))
            return facts

        return shared_part(self._inputs, fingerprint("table", VERSION, alignment, is_mixture), "phrase table", make)

    def _tune(self, decoder: Decoder, references: list[list[str]]) -> None:
        """Keeps the weights of the round whose translations have the highest BLEU."""
        untuned, history = untuned_weights(self.facts.origins), list[float]()
        tried: list[dict[str, float]] = []

        def decode(weights: Array) -> Array:
            texts, candidates = decoder.run(weights, mert.CANDIDATES if len(history) < self._options.rounds else 1)
            history.append(plain_bleu(texts, references, self._dev.direction.target))
            note(f"{self.name}: {f'round {len(tried)}' if tried else 'untuned'}, dev BLEU {history[-1]:.1f}")
            tried.append(dict(zip(untuned, weights.tolist(), strict=True)))
            return candidates

        mert.tune(decode, np.array(list(untuned.values())), self._options.rounds, self.data.options.seed)
        self._record(weights=tried[np.argmax(history)], dev_bleu=max(history), history=history)
