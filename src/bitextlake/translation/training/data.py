"""The pairs that a system is trained on."""

from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.choosing.by_score import ScoreSelection
from bitextlake.corpus.choosing.exclusions import Exclusions
from bitextlake.corpus.choosing.pairs import kept_pairs
from bitextlake.corpus.choosing.registered import RegisteredTests
from bitextlake.corpus.conditions import Condition
from bitextlake.corpus.corpora import profiles_of, refuse_changed_inputs, select_corpora
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.tables import PAIRS, VERDICTS
from bitextlake.corpus.unfinished import refuse_unfinished
from bitextlake.corpus.verdicts import refuse_stale
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake import LakeReader, LakeView
from bitextlake.lake.scratch import Scratch
from bitextlake.methods.dedup import options as dedup
from bitextlake.methods.sampling import sample
from bitextlake.text.keys import key_hashes, token_counts
from bitextlake.text.normalise import PROFILES
from bitextlake.translation.repairs import fixes_that_changed
from bitextlake.translation.tables import TrainedSystem
from bitextlake.translation.training.mono import find_mono
from bitextlake.translation.training.options import DataOptions

VERSION = 1


class TrainingData:
    """`inputs` are the slices that the text comes from.

    `pairs_plan` is the fingerprint of all that chooses the pairs, and `plan` also covers the monolingual text.
    """

    def __init__(self, lake: LakeView, options: DataOptions) -> None:
        self.options, self._is_kept = options, options.pairs == "kept"
        self.corpora = corpora = select_corpora(lake, options.langs.lang_pair, options.corpus)
        refuse_changed_inputs(corpora)
        refuse_unfinished(lake.state, corpora)
        self.tests = RegisteredTests(lake, options.langs.lang_pair)
        self.tests.refuse_changed()
        self._condition = Condition(lake, corpora, options.where)
        if self._is_kept:
            refuse_stale(lake, corpora)
        self._by_score = ScoreSelection(lake, corpora, options)
        self.advice = self._by_score.advice
        self.inputs = [(VERDICTS if self._is_kept else PAIRS).at(corpus.key) for corpus in corpora]
        self.inputs += [*self._condition.inputs, *self._by_score.inputs]
        self.profile = profiles_of(corpora)[0] if self._is_kept else "tatoeba"
        self.fixes = fixes_that_changed(corpora) if self._is_kept else {}
        settings = options.model_dump(mode="json", include=set(DataOptions.model_fields) - {"method", "mono"})
        settings["seed"] = options.sample and options.seed
        contents = {name: lake.fingerprint_of(name) for name in self.inputs}
        self.pairs_plan = fingerprint(VERSION, dedup.VERSION, settings, contents, self.tests.fingerprint)
        self.mono = [find_mono(lake, options.langs, name) for name in options.mono]
        self.inputs += [mono.name for mono in self.mono]
        self.plan = fingerprint(self.pairs_plan, [(mono.name, mono.fingerprint) for mono in self.mono])

    def twin_among(self, systems: Iterable[TrainedSystem]) -> TrainedSystem | None:
        """One that was trained on these very pairs."""
        return next((system for system in systems if system.facts.pairs_plan == self.pairs_plan), None)

    def select(self, lake: LakeReader, scratch: Scratch) -> tuple[DataFrame, int]:
        """Rows of `training_pairs` without the system, and the number left out for matching a test set."""
        corpora, options = self.corpora, self.options
        lake.resize(sum(corpus.pairs for corpus in corpora))
        with users_sql("--where failed" if options.where else None):
            if self._is_kept:
                pairs = kept_pairs(lake, corpora, options.where, self._by_score.overruled)
            else:
                pairs = self._released(lake, scratch)
            pairs, _ = self._by_score.within_thresholds(lake, pairs)
            exclusions = Exclusions(lake, pairs, corpora, scratch.checkpoint, None if self._is_kept else self.profile)
            exclusions.leave_out_test_matches()
            if self._is_kept and options.cross_dedup:
                exclusions.leave_out_shared()
            pairs = self._by_score.best(exclusions.pairs, scratch.checkpoint)
            pairs = sample(pairs, options.sample, options.seed) if options.sample else pairs
        src, tgt = ["tgt", "src"] if options.langs.flipped else ["src", "tgt"]
        columns = {"position": "id", "src": src, "tgt": tgt, "raw_src": f"raw_{src}", "raw_tgt": f"raw_{tgt}"}
        rows = pairs.select("corpus", "pair_id", *(F.col(old).alias(new) for new, old in columns.items()))
        return rows, exclusions.found["test_matches"][1] if self.tests.slices else 0

    def _released(self, lake: LakeReader, scratch: Scratch) -> DataFrame:
        """The text as it was read, normalised as in the paper. Of pairs with the same keys, the first stays."""
        others = ["id", "lang_pair", "corpus", "pair_id", "publisher_score", "raw_src", "raw_tgt"]
        pairs = Numbering(self.corpora).number(self._condition.pairs(lake))
        raw = pairs.select(*others, *(F.coalesce(f"raw_{side}", side).alias(side) for side in ("src", "tgt")))

        def normalise(batch: pa.RecordBatch) -> Columns:
            sides = {side: PROFILES["tatoeba"].apply(batch[side]) for side in ("src", "tgt")}
            hashes = {f"{side}_hash": key_hashes(texts) for side, texts in sides.items()}
            return {name: batch[name] for name in others} | sides | hashes | {"src_tokens": token_counts(sides["src"])}

        ddl = f"{ddl_of(raw)}, src_hash BINARY, tgt_hash BINARY, src_tokens INT"
        pairs, _ = scratch.checkpoint(map_batches(raw, normalise, ddl).where("src != '' AND tgt != ''"))
        scope = [] if self.options.cross_dedup else ["corpus"]
        firsts = pairs.groupBy(*scope, "src_hash", "tgt_hash").agg(F.min("id").alias("id")).select("id")
        return pairs.join(scratch.checkpoint(firsts)[0], "id", "semi")
