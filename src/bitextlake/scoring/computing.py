"""The step that scores the pairs which meet a condition and have no score yet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.batching import gathered
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import CorpusKey, Key, ScoresKey
from bitextlake.corpus.conditions import Condition
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.scores import StoredScores
from bitextlake.corpus.tables import PAIRS, SCORES, ScoreFacts
from bitextlake.engine.rows import join_side, small_frame, to_arrow
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake import AnySlice, AnyTarget, Inputs, LakeView, Output, Rows, Step, Target
from bitextlake.lake.resume import Rounds
from bitextlake.lake.state import DataFile
from bitextlake.scoring.direct import score_files, unscored_files
from bitextlake.scoring.rows import SCORED_DDL, basis_of, scored
from bitextlake.scoring.shipped import ShippedScorer
from bitextlake.scoring.thresholds import corpus_thresholds

TASK_PAIRS = 1_000_000
BATCH_PAIRS = 100_000
"""Small corpora are scored and committed together, until they have so many pairs. A larger one goes alone.

For a scorer that reads the files itself, it is the work of its first round, if that is more.
"""
BATCH_MODEL_BYTES = 256 * 2**20
"""Or until the models of their scorers are so large."""

_BINS = 50_000


@dataclass(frozen=True)
class _Work:
    """`earlier` has scores that stay. It is stale if they were spared when the corpus changed."""

    corpus: Corpus
    target: Target[ScoresKey, ScoreFacts]
    facts: ScoreFacts
    earlier: StoredScores | None
    files: Sequence[DataFile] | None = None
    """Those of `pairs` that are to be scored, if the scorer reads them itself."""

    @property
    def spared(self) -> int:
        return self.earlier.facts.pairs if self.earlier and self.earlier.stale else 0

    @property
    def signature(self) -> str:
        """A killed run is resumed only if this is the same, since its rounds count the pairs that lacked a score."""
        files = "" if self.files is None else fingerprint([file.path for file in self.files])
        return f"{self.target.fingerprint}{self.spared or ''}{files}"

    @property
    def drops_unwanted(self) -> bool:
        """Whether spared scores of pairs that do not meet the condition go, as if the corpus were scored afresh."""
        return bool(self.spared and self.facts.where and self.facts.is_only_condition)


class ComputeScores(Step[ScoresKey, ScoreFacts]):
    """Scores rest on the pairs and the scorer alone. What the condition read may change, and they stay."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        scorers: Mapping[CorpusKey, ShippedScorer],
        name: str,
        where: str | None,
        flags: str,
    ) -> None:
        """`name` is what the scores are stored under."""
        self._corpora, self._scorers, self._name, self._where, self._flags = corpora, scorers, name, where, flags
        self._work: dict[ScoresKey, _Work] = {}
        self.added: Counter[Key] = Counter()
        """How many pairs it scored, by slice."""

    def plan(self, lake: LakeView) -> list[Target[ScoresKey, ScoreFacts]]:
        self._work = {work.target.key: work for work in (self._plan(lake, corpus) for corpus in self._corpora)}
        return [work.target for work in self._work.values()]

    def _plan(self, lake: LakeView, corpus: Corpus) -> _Work:
        scorer, key, pairs = self._scorers[corpus.key], ScoresKey(*corpus.key, self._name), PAIRS.at(corpus.key)
        others, stored = scorer.rests_on(lake, corpus), lake.get(SCORES, key)
        target = Target(SCORES, key, [pairs, *(other.name for other in others)], rows=corpus.pairs)
        basis = basis_of(scorer.identity, *map(lake.fingerprint_of, target.inputs))
        current = stored if stored and not stored.stale and stored.facts.basis == basis else None
        if current and current.facts.pairs == corpus.pairs:
            return _Work(corpus, replace(target, is_due=False), current.facts, current)

        read = Condition(lake, [corpus], self._where).inputs
        selection = fingerprint(self._where, [lake.fingerprint_of(name) for name in read if name != target.name])
        selections = current.facts.selections if current else []
        rests_on = [_origin(other, corpus, selection) for other in others]
        if current and current.facts.rests_on != rests_on:  # This run or an earlier one met a gap.
            rests_on = [other.fingerprint for other in others]
        earlier = stored if stored and _is_spared(stored, target, scorer, rests_on) else current
        facts = ScoreFacts(
            flags=self._flags,
            by=scorer.description or scorer.name,
            pairs=0,
            basis=basis,
            where=self._where,
            selections=[*selections, selection],
            is_only_condition=not earlier or earlier.facts.has_only_run_with(self._where),
            method=fingerprint(scorer.identity),
            rests_on=rests_on,
            lexicon=scorer.lexicon,
            judges_alignment=scorer.judges_alignment,
            threshold=scorer.threshold,
            no_threshold_because=scorer.no_threshold_because,
            predicted_by=scorer.predicted_by,
        )
        target = replace(
            target,
            also_reads=[*read, *scorer.model_slices],
            fingerprint=fingerprint(current.fingerprint if current else basis, selection),
            is_due=selection not in selections,
        )
        return _Work(corpus, target, facts, earlier)

    def compute(self, due: list[Target[ScoresKey, ScoreFacts]], inputs: Inputs) -> Iterator[Output]:
        works = self._with_files([self._work[target.key] for target in due], inputs)
        waiting = Counter(map(self._scorer_of, works))
        for batch in self._batches(works):
            name, signature = batch[0].target.name, "".join(work.signature for work in batch)
            with inputs.rounds(name, signature) as rounds, users_sql("Scoring failed"):
                yield self._score(batch, inputs, rounds)
            for scorer in map(self._scorer_of, batch):
                waiting[scorer] -= 1
                if not waiting[scorer]:
                    scorer.release()

    def _scorer_of(self, work: _Work) -> ShippedScorer:
        return self._scorers[work.corpus.key]

    def _with_files(self, due: list[_Work], inputs: Inputs) -> list[_Work]:
        fast = [] if self._where else [work for work in due if self._scorer_of(work).reads_files]
        pairs = inputs.held(PAIRS, [work.corpus.key for work in fast])
        files = unscored_files(pairs, inputs.held(SCORES, [work.target.key for work in fast if work.earlier]))
        return [replace(work, files=files.get(work.corpus.key)) for work in due]

    def _batches(self, due: Sequence[_Work]) -> Iterator[list[_Work]]:
        def most_pairs(work: _Work) -> int:
            return BATCH_PAIRS if work.files is None else max(BATCH_PAIRS, self._scorer_of(work).first_round())

        def kind(work: _Work) -> tuple[tuple[str, ...], bool, bool]:
            return self._scorer_of(work).measures, work.files is None, work.corpus.pairs >= most_pairs(work)

        numbers = {scorer: number for number, scorer in enumerate(dict.fromkeys(map(self._scorer_of, due)))}
        for _, alike in groupby(sorted(due, key=lambda work: (kind(work), numbers[self._scorer_of(work)])), kind):
            of_scorers = (list(works) for _, works in groupby(alike, self._scorer_of))
            for held in gathered(of_scorers, lambda works: self._scorer_of(works[0]).model_bytes, BATCH_MODEL_BYTES):
                yield from gathered(chain(*held), lambda work: work.corpus.pairs, most_pairs(held[0][0]))

    def _score(self, batch: Sequence[_Work], inputs: Inputs, rounds: Rounds) -> Output:
        corpora = [work.corpus for work in batch]
        inputs.resize(sum(corpus.pairs for corpus in corpora))
        staying = inputs.held(SCORES, [work.target.key for work in batch if work.earlier and not work.drops_unwanted])
        if batch[0].files is None:
            staying, new = self._through_engine(batch, staying, inputs, rounds)
        else:
            pairs = Rows(inputs.held(PAIRS, []).table, [file for work in batch for file in work.files or ()])
            new = score_files(inputs, pairs, corpora, self._shipped(corpora, inputs), self._name, rounds)
        added, totals = new.counts(), (staying + new).counts()
        self.added.update(added)
        thresholds = corpus_thresholds(inputs, corpora, self._scorers, staying + new)
        output = Output().add_rows(staying, new)
        for work in batch:
            target, threshold = work.target, thresholds[key]._asdict() if (key := work.corpus.key) in thresholds else {}
            if work.earlier and not work.spared and not added[target.key]:  # So that nothing goes stale.
                target = replace(target, fingerprint=work.earlier.fingerprint)
            output.add(target, work.facts.model_copy(update={"pairs": totals[target.key], **threshold}))
        return output

    def _shipped(self, corpora: Sequence[Corpus], inputs: Inputs) -> list[ShippedScorer]:
        """The scorer of each corpus."""
        scorers = [self._scorers[corpus.key] for corpus in corpora]
        for scorer in dict.fromkeys(scorers):
            scorer.ship(inputs)
        return scorers

    def _through_engine(
        self, batch: Sequence[_Work], staying: Rows, inputs: Inputs, rounds: Rounds
    ) -> tuple[Rows, Rows]:
        """All the scores that stay, and the new ones."""
        corpora, unscored = [work.corpus for work in batch], None
        numbering = Numbering(corpora)
        if self._where or any(work.earlier for work in batch):
            wanted = numbering.number(Condition(inputs, corpora, self._where).pairs(inputs)).select("id")
            if keys := [work.target.key for work in batch if work.drops_unwanted]:
                wanted, count = inputs.checkpoint(wanted)
                spared = numbering.number(inputs.read(SCORES, keys))
                staying += inputs.store(SCORES, spared.join(join_side(wanted, count), "id", "semi"))
            unscored, _ = inputs.checkpoint(wanted.join(numbering.number(staying.read()).select("id"), "id", "anti"))
        scores = self._in_rounds(corpora, unscored, inputs, rounds)
        scores = numbering.locate(scores.withColumnRenamed("pair_id", "id")).withColumn("scorer", F.lit(self._name))
        return staying, inputs.store(SCORES, scores)

    def _in_rounds(
        self, corpora: Sequence[Corpus], unscored: DataFrame | None, inputs: Inputs, rounds: Rounds
    ) -> DataFrame:
        """A round is a range of ids. A histogram sizes it by the pairs that are `unscored`, wherever those lie."""
        pairs = inputs.read(PAIRS, keys_of(corpora))
        # With `pair_id` itself, the engine skips the files and row groups outside a round.
        pairs = pairs.withColumn("id", F.col("pair_id")) if len(corpora) == 1 else Numbering(corpora).number(pairs)
        shift = (sum(corpus.lines for corpus in corpora) // _BINS).bit_length()
        counted = to_arrow((pairs if unscored is None else unscored).groupBy(F.shiftright("id", shift)).count())
        bins, counts = (column.to_numpy() for column in counted.sort_by(counted.column_names[0]).columns)
        if not len(bins):
            return small_frame([], SCORED_DDL)
        firsts, before = np.append(bins, bins[-1] + 1) << shift, np.cumsum(counts) - counts
        scorers, bases = self._shipped(corpora, inputs), Numbering(corpora).bases
        at_once = scorers[0].tasks()

        def rows_of(start: int, end: int) -> DataFrame:
            low, high = firsts[np.searchsorted(before, [start, end])].tolist()
            within = F.col("id").between(low, high - 1)
            rows = scorers[0].rows(inputs, corpora, pairs.where(within))
            if unscored is not None:
                rows = rows.join(join_side(unscored.where(within), end - start), "id", "semi")
            tasks = at_once * ((end - start) // (at_once * TASK_PAIRS) + 1)
            return scored(rows.repartition(tasks, "id"), scorers, bases)

        return rounds.run(int(counts.sum()), "pairs", scorers[0].first_round(), rows_of, SCORED_DDL)


def _origin(other: AnySlice, corpus: Corpus, selection: str) -> str:
    """What must stay the same for `other` to hold the same values for the selected pairs.

    That is its method, unless it may lack some of them, which it could gain later.
    """
    has_gaps = other.table is SCORES and other.facts.pairs < corpus.pairs and selection not in other.facts.selections
    return other.fingerprint if has_gaps or not other.facts.method else str(other.facts.method)


def _is_spared(stored: StoredScores, target: AnyTarget, scorer: ShippedScorer, rests_on: Sequence[str]) -> bool:
    """Whether it has scores from before the corpus changed, which this scorer would give again."""
    basis_then = basis_of(scorer.identity, *map(stored.inputs.get, target.inputs))
    return stored.stale and stored.has_rows and (stored.facts.basis, stored.facts.rests_on) == (basis_then, rests_on)
