"""Trains a phrase-based system. Its language model, alignment and table are made once for all that can share them."""

import json
import time
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.progress import note, working
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.columns import index_in
from bitextlake.engine.session import size_session, task_progress
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.align.model import MAX_TOKENS
from bitextlake.methods.metrics.metric import Segment
from bitextlake.methods.metrics.surface import Surface, tokeniser_for
from bitextlake.methods.phrase import mert
from bitextlake.methods.phrase.decoder import Decoder
from bitextlake.methods.phrase.features import untuned_weights
from bitextlake.methods.phrase.language_model import Estimator
from bitextlake.methods.phrase.scoring import MAX_ORIGINS
from bitextlake.methods.phrase.table import ALIGNED_DDL, align, phrase_table
from bitextlake.methods.phrase.vocabulary import Vocabulary, learn_vocabulary
from bitextlake.text.buffers import Array
from bitextlake.translation.parts import Part, shared_part
from bitextlake.translation.phrase.system import PhraseSystem
from bitextlake.translation.systems import MANIFEST, folder_of
from bitextlake.translation.training.mono import mono_sentences, origin_of
from bitextlake.translation.training.options import TrainerOptions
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
        return [[made.table, made.key[1], part.facts()] for made, part in self._mono]

    @property
    def stored(self) -> SliceRecord | None:
        made = super().stored
        is_whole = made and all(Part.named(self._lake, name).exists() for name in made.details.get("parts", []))
        return made if is_whole else None

    @cached_property
    def _mono(self) -> list[tuple[SliceRecord, Part]]:
        lake, direction, profile = self._lake, self._dev.direction, self.data.profile

        def cleaned(made: SliceRecord) -> Part:
            def make(part: Part) -> dict[str, Any]:
                size_session(made.details.get("sentences") or Corpus.of(origin_of(lake.state, made)).lines)
                rows = part.save(mono_sentences(lake, made, direction, profile))
                return rows.agg(F.count("*").alias("sentences"), F.bit_xor(F.xxhash64("text"))).collect()[0].asDict()

            name = fingerprint(
                "text", VERSION, made.fingerprint, direction.target, profile, self.data.tests.fingerprint
            )
            return shared_part(lake, name, made.key[1], make)

        return [(made, cleaned(made)) for made in self.data.mono]

    def run(self) -> None:
        began, details = time.monotonic(), self.made.details
        if len(details["contents"]) + len(self._mono) > MAX_ORIGINS:
            raise UserError(f"A phrase-based system takes at most {MAX_ORIGINS} corpora and monolingual texts in all.")
        # The sort is stable, so of two that are equal in size, the one that was named first wins.
        largest_first = [name for name, _, _ in sorted(details["contents"], key=lambda corpus: -corpus[1])]
        is_mixture = self.data.options.method == "mixture" and len(largest_first) > 1
        system, (sources, references) = PhraseSystem(self._lake, self.made), self._dev_texts()
        step = -(-len(sources) // MOST_DEV_LINES)
        sources, references = sources[::step], references[::step]
        normalised = [system.normalised(texts) for texts in references]

        language_model = self._language_model([text for texts in normalised for text in texts])
        table = self._table(language_model, largest_first, is_mixture)
        details |= {"origins": largest_first if is_mixture else [], "aligned": table.facts()["pairs"]}
        details["parts"] = [table.folder.name, language_model.folder.name]
        facts = language_model.facts()
        details |= {"perplexity": facts["perplexity"], "lm_weights": facts["weights"]}
        if skipped := details["pairs"] - details["aligned"]:
            note(
                f"{skipped:,} pairs have a side of over {MAX_TOKENS} tokens. Only the language model learns from them."
            )
        with working("tuning", task_progress), scratch_space(self._lake) as scratch:
            self._tune(Decoder(system.model, system.normalised(sources), normalised, scratch.checkpoint), references)
        details["seconds"] = time.monotonic() - began

        def write_model() -> None:
            if not (table.exists() and language_model.exists()):
                raise ConflictError("`maintain` removed files that this run had not yet committed.")
            manifest = {name: details[name] for name in ("parts", "origins", "weights")}
            (folder_of(self._lake, self.made) / MANIFEST).write_bytes(json.dumps(manifest).encode())

        self._register({}, write_model)

    def _language_model(self, dev: Sequence[str]) -> Part:
        """A mined corpus whose whole collection is there needs no model of its own."""
        language, whole = self._dev.direction.target, {m.key[1] for m, _ in self._mono if m.table == "collections"}
        corpora = [corpus for corpus in self.made.details["contents"] if corpus[0] not in whole]
        names = [name for name, _, _ in corpora]

        def make(part: Part) -> dict[str, Any]:
            size_session(self.made.details["pairs"] + sum(found.facts()["sentences"] for _, found in self._mono))
            own = self._pairs().where(F.col("corpus").isin(names)).select(_place_in(names), "tgt")
            others = (
                each.rows("text STRING").select(F.lit(n), "text") for n, (_, each) in enumerate(self._mono, len(names))
            )
            texts = reduce(DataFrame.union, others, own).toDF("component", "text")
            vocabulary, tokens = learn_vocabulary(texts.select("text"), language, is_cased=True)
            if tokens > MAX_TOKENS_OF_TEXT:
                raise UserError(f"The target text has over {MAX_TOKENS_OF_TEXT:,} tokens. Give --sample, or less text.")
            labels = [*names, *(f"{made.key[1]} (monolingual)" for made, _ in self._mono)]
            with scratch_space(self._lake) as scratch:
                facts = Estimator(texts, len(labels), vocabulary, tokens, scratch.checkpoint).write(dev, part.save)
            facts |= {name: dict(zip(labels, facts[name], strict=True)) for name in ("weights", "perplexities")}
            return facts | {"vocabulary": vocabulary.model_dump(), "tokens": tokens}

        name = fingerprint("language model", VERSION, language, corpora, self._other_text(), dev)
        return shared_part(self._lake, name, "language model", make)

    def _table(self, language_model: Part, largest_first: Sequence[str], is_mixture: bool) -> Part:
        alignment = fingerprint("alignment", VERSION, language_model.folder.name, self.made.details["contents"])

        def make_alignment(part: Part) -> dict[str, Any]:
            pairs = self._pairs().select(_place_in(largest_first).alias("origin"), "src", "tgt")
            source, tokens = learn_vocabulary(pairs.select("src"), self._dev.direction.source, is_cased=False)
            with scratch_space(self._lake) as scratch:
                target = Vocabulary(**language_model.facts()["vocabulary"])
                aligned, count = align(pairs, [source, target], scratch.checkpoint)
                part.save(aligned)
            return {"vocabulary": source.model_dump(), "tokens": tokens, "pairs": count}

        def make(part: Part) -> dict[str, Any]:
            size_session(self.made.details["pairs"])
            aligned = shared_part(self._lake, alignment, "alignment", make_alignment)
            rows, facts = aligned.rows(ALIGNED_DDL), aligned.facts()
            part.save(phrase_table(rows if is_mixture else rows.withColumn("origin", F.lit(0)), facts["tokens"]))
            return facts

        return shared_part(self._lake, fingerprint("table", VERSION, alignment, is_mixture), "phrase table", make)

    def _tune(self, decoder: Decoder, references: list[list[str]]) -> None:
        """Keeps the weights of the round whose translations have the highest BLEU."""
        metric = Surface("bleu", tokeniser_for(self._dev.direction.target), len(references[0]))
        untuned, history = untuned_weights(self.made.details["origins"]), list[float]()
        tried: list[dict[str, float]] = []

        def decode(weights: Array) -> Array:
            texts, candidates = decoder.run(weights, mert.CANDIDATES if len(history) < self._options.rounds else 1)
            history.append(metric.score(metric.statistics(list(map(Segment, texts, texts, references))).sum(axis=0)))
            note(f"{self.name}: {f'round {len(tried)}' if tried else 'untuned'}, dev BLEU {history[-1]:.1f}")
            tried.append(dict(zip(untuned, weights.tolist(), strict=True)))
            return candidates

        mert.tune(decode, np.array(list(untuned.values())), self._options.rounds, self.data.options.seed)
        self.made.details |= {"weights": tried[np.argmax(history)], "dev_bleu": max(history), "history": history}


def _place_in(names: Sequence[str]) -> Column:
    return index_in(list(names), F.col("corpus"))


def train_in_turn(trainings: Sequence[PhraseTraining], _: TrainerOptions) -> int:
    """Each takes the whole cluster. Returns how many had to be trained."""
    count = 0
    for training in trainings:
        with working(training.name, task_progress):
            if training.prepare():
                training.run()
                count += 1
    return count
