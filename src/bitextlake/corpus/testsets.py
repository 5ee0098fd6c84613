"""A registered test set, in one direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bitextlake.base.keys import TestsetKey
from bitextlake.base.languages import Direction, codes_of, same_languages
from bitextlake.corpus.corpora import Corpus, find_testset, refuse_changed_inputs, select_testsets
from bitextlake.corpus.tables import TEST_SEGMENTS, TESTSETS, TestsetFacts
from bitextlake.engine.rows import to_arrow
from bitextlake.formats.segments import segment_id
from bitextlake.lake import LakeReader, LakeView, Slice


class TestKey(NamedTuple):
    lang_pair: str
    testset: str
    direction: str


class TestTexts(NamedTuple):
    sources: list[str]
    references: list[list[str]]
    """Those of each line."""

    @property
    def first_references(self) -> list[str]:
        return [texts[0] for texts in self.references]


@dataclass(frozen=True)
class Test:
    """Against its registered direction, the first reference is the source."""

    registered: Slice[TestsetKey, TestsetFacts]
    direction: Direction

    @property
    def key(self) -> TestKey:
        return TestKey(self.direction.lang_pair, self.registered.key.testset, str(self.direction))

    @property
    def lines(self) -> int:
        return Corpus.of(self.registered).lines

    @property
    def scripts(self) -> dict[str, str | None]:
        known = self.registered.facts.scripts
        return {code: script for own, script in known.items() for code in codes_of(own)} | known

    @property
    def is_reversed(self) -> bool:
        return not same_languages(str(self.direction), self.registered.facts.direction)

    @property
    def reference_count(self) -> int:
        facts = self.registered.facts
        return 1 if self.is_reversed or facts.in_shards else len(facts.sources)

    def texts(self, lake: LakeReader) -> TestTexts:
        rows = to_arrow(lake.read(TESTSETS, [self.registered.key]).select("line", "src", "references")).sort_by("line")
        texts = TestTexts(rows["src"].to_pylist(), rows["references"].to_pylist())
        return TestTexts(texts.first_references, [[text] for text in texts.sources]) if self.is_reversed else texts

    def segment_ids(self, lake: LakeReader) -> list[str]:
        """The published id of each line. There are none unless the set's files had them."""
        if not (ids := lake.current(TEST_SEGMENTS, self.registered.key)):
            return []
        rows = to_arrow(lake.read(TEST_SEGMENTS, [ids.key]).select("line", "doc_id", "seg_id")).sort_by("line")
        return list(map(segment_id, rows["doc_id"].to_pylist(), rows["seg_id"].to_pylist()))

    def __str__(self) -> str:
        return f"{self.key.testset} ({self.direction})"


def find_tests(lake: LakeView, name: str, directions: Sequence[Direction] = ()) -> list[Test]:
    """Without `directions`: the registered one of each language pair, and for a multi-way set the reverse as well."""
    tests = [Test(_registered(lake, name, direction), direction) for direction in dict.fromkeys(directions)]
    for testset in [] if directions else select_testsets(lake, name):
        registered = lake.one(TESTSETS, testset.key)
        tests.append(Test(registered, direction := Direction.parse(registered.facts.direction)))
        if registered.facts.pivot:
            tests.append(Test(registered, direction.reversed))
    refuse_changed_inputs([Corpus.of(test.registered) for test in tests])
    return tests


def _registered(lake: LakeView, name: str, direction: Direction) -> Slice[TestsetKey, TestsetFacts]:
    """Without one, `select_testsets` refuses the name."""
    testset = find_testset(lake, direction.lang_pair, name)
    return testset or lake.one(TESTSETS, select_testsets(lake, name, direction.lang_pair)[0].key)
