"""The lines of a test set that a system's training data has too."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing.registered import MATCHING_VERSION, screening_mark
from bitextlake.corpus.corpora import keys_of, profiles_of, select_corpora
from bitextlake.corpus.repairs import SIDES
from bitextlake.corpus.tables import PAIRS
from bitextlake.corpus.testsets import Test
from bitextlake.lake import AnyTarget, Inputs, LakeReader, LakeView, Target
from bitextlake.methods.dedup.matching import LeakIndex, Side, matched_lines
from bitextlake.translation.evaluation.batches import LineupStep, Result
from bitextlake.translation.evaluation.systems import Lineup
from bitextlake.translation.systems import find_system
from bitextlake.translation.tables import SEEN_LINES, TRAINING_PAIRS, SeenFacts, TrainedSystem, TranslationKey
from bitextlake.translation.training.mono import all_mono, mono_rows

VERSION = 1

_COLUMNS = ("corpus", "pair_id", "src", "tgt", "raw_src", "raw_tgt")


class FindSeenLines(LineupStep):
    """An outside system is taken to know the corpora `trained_on`."""

    def __init__(self, lake: LakeView, lineup: Lineup, trained_on: Sequence[str]) -> None:
        super().__init__(lineup)
        self._corpora = {test: select_corpora(lake, test.key.lang_pair, trained_on) for test in lineup if trained_on}

    def _targets(self, lake: LakeView, test: Test, key: TranslationKey) -> Iterator[AnyTarget]:
        inputs, texts = [PAIRS.at(corpus.key) for corpus in self._corpora.get(test, [])], []
        if trained := find_system(lake, key.system, key.direction):
            inputs, texts = [trained.name], [TRAINING_PAIRS.at(trained.key), *trained.facts.mono]
        if inputs:
            settings = VERSION, MATCHING_VERSION
            yield Target(SEEN_LINES, key, [test.registered.name, *inputs], settings, also_reads=texts)

    def _results(self, inputs: Inputs, test: Test, due: list[AnyTarget]) -> Iterator[Result]:
        sources, references = test.texts(inputs)
        sides = [Side(test.direction.source, sources)]
        sides += [Side(test.direction.target, lines) for lines in zip(*references, strict=True)]

        @cache  # One pass serves all outside systems.
        def in_corpora() -> list[dict[str, Any]]:
            corpora = self._corpora[test]
            inputs.resize(sum(corpus.pairs for corpus in corpora))
            return _seen_lines(sides, inputs.read(PAIRS, keys_of(corpora)), corpora[0].lang_pair, profiles_of(corpora))

        for target in due:
            if trained := find_system(inputs, target.key.system, test.key.direction):
                inputs.resize(trained.facts.pairs)
                text = _text_of(inputs, trained, test)
                rows = _seen_lines(sides, text, trained.key.direction, [trained.facts.profile])
            else:
                rows = in_corpora()
            yield Result(target, SeenFacts(lines=len(rows)), rows)


def _text_of(lake: LakeReader, system: TrainedSystem, test: Test) -> DataFrame:
    """Its pairs, and its monolingual text if the test set came too late to be kept out of that."""
    text, direction = lake.read(TRAINING_PAIRS, [system.key]).select(*_COLUMNS), Direction.parse(system.key.direction)
    if screening_mark(test.registered) not in system.facts.kept_out:
        for mono in (mono for mono in all_mono(lake, direction) if mono.name in system.facts.mono):
            no_raw = [F.lit(None).cast("string").alias(f"raw_{side}") for side in SIDES]
            text = text.union(mono_rows(lake, mono, direction).select("corpus", "line", F.lit(""), "text", *no_raw))
    return text


def _seen_lines(sides: Sequence[Side], pairs: DataFrame, langs: str, profiles: Sequence[str]) -> list[dict[str, Any]]:
    """Each line of which a side matches a side of a pair, by the rule that keeps test data out of exports."""
    index, languages = LeakIndex(sides, profiles), dict(zip(SIDES, langs.split("-"), strict=True))
    matches = matched_lines(pairs, languages, index, "corpus", "pair_id").groupBy("test_line")
    best = dict(map(tuple, matches.agg(F.max(F.struct("similarity", "corpus", "pair_id"))).collect()))
    ranked = sorted((best[line], twin % len(sides[0].lines) + 1) for line, twin in index.twins(best))
    return [{"line": line, **match.asDict()} for line, match in {line: match for match, line in ranked}.items()]
