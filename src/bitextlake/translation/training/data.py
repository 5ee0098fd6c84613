"""The pairs that a system is trained on."""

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
from bitextlake.corpus.unfinished import refuse_unfinished
from bitextlake.corpus.verdicts import refuse_stale, settle
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.session import size_session
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Lake
from bitextlake.lake.scratch import Scratch
from bitextlake.methods.dedup import options as dedup
from bitextlake.methods.sampling import sample
from bitextlake.text.keys import key_hashes, token_counts
from bitextlake.text.normalise import PROFILES
from bitextlake.translation.training.mono import find_mono
from bitextlake.translation.training.options import DataOptions

VERSION = 1


class TrainingData:
    """`made_from` has the fingerprints of the slices that it reads.

    While `pairs_plan` is the same, so are the pairs, and while `plan` is, so is the monolingual text too.
    """

    def __init__(self, lake: Lake, options: DataOptions) -> None:
        self._lake, self.options, self._is_kept = lake, options, options.pairs == "kept"
        self.corpora = corpora = select_corpora(lake, options.langs.lang_pair, options.corpus)
        refuse_changed_inputs(corpora)
        refuse_unfinished(lake.state, corpora)
        self.tests = RegisteredTests(lake, options.langs.lang_pair)
        self.tests.refuse_changed()
        self._condition = Condition(lake, corpora, options.where)
        if self._is_kept or self._condition.uses_verdicts:
            refuse_stale(lake.state, corpora)
            settle(lake, corpora)
        self._by_score = ScoreSelection(lake, corpora, options)
        inputs = [corpus.slice_in("verdicts" if self._is_kept else "pairs") for corpus in corpora]
        inputs += [*self._condition.inputs, *self._by_score.inputs]
        self.made_from = {name: lake.state.fingerprint_of(name) for name in inputs}
        self.profile = profiles_of(corpora)[0] if self._is_kept else "tatoeba"
        settings = options.model_dump(mode="json", include=set(DataOptions.model_fields) - {"method", "mono"})
        settings["seed"] = options.sample and options.seed
        self.pairs_plan = fingerprint(VERSION, dedup.VERSION, settings, self.made_from, self.tests.fingerprint)
        self.mono = [find_mono(lake, options.langs, name) for name in options.mono]
        self.made_from |= {made.name: made.fingerprint for made in self.mono}
        self.plan = fingerprint(self.pairs_plan, [(made.name, made.fingerprint) for made in self.mono])

    def select(self, scratch: Scratch) -> tuple[DataFrame, int]:
        """Rows of `training_pairs` without the system, and the number left out for matching a test set."""
        lake, corpora, options = self._lake, self.corpora, self.options
        size_session(sum(corpus.pairs for corpus in corpora))
        with users_sql("--where failed" if options.where else None):
            pairs = kept_pairs(lake, corpora, options.where) if self._is_kept else self._released(scratch)
            pairs, _ = self._by_score.within_thresholds(lake, pairs)
            exclusions = Exclusions(lake, pairs, corpora, scratch.checkpoint, None if self._is_kept else self.profile)
            exclusions.leave_out_test_matches()
            if self._is_kept and options.cross_dedup:
                exclusions.leave_out_shared()
            pairs = self._by_score.best(exclusions.pairs, scratch.checkpoint)
            pairs = sample(pairs, options.sample, options.seed) if options.sample else pairs
        sides = ["tgt", "src"] if options.langs.flipped else ["src", "tgt"]
        rows = pairs.select("corpus", "pair_id", "id", *sides).toDF("corpus", "pair_id", "position", "src", "tgt")
        return rows, exclusions.found["test_matches"][1] if self.tests.slices else 0

    def _released(self, scratch: Scratch) -> DataFrame:
        """The text as it was read, normalised as in the paper. Of pairs with the same keys, the first stays."""
        others = ["id", "lang_pair", "corpus", "pair_id", "publisher_score"]
        pairs = Numbering(self.corpora).number(self._condition.pairs(self._lake))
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
