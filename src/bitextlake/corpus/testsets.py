"""A registered test set, in one direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bitextlake.base.keys import Key
from bitextlake.base.languages import Direction, codes_of, same_languages
from bitextlake.corpus.corpora import Corpus, find_testset, refuse_changed_inputs, select_testsets
from bitextlake.engine.rows import to_arrow
from bitextlake.formats.segments import segment_id
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import Slice


@dataclass(eq=False)
class Test:
    """Against its registered direction, the first reference is the source."""

    lake: Lake
    made: Slice
    direction: Direction

    @property
    def key(self) -> Key:
        return (self.direction.lang_pair, self.made.key[1], str(self.direction))

    @property
    def lines(self) -> int:
        return Corpus.of(self.made).lines

    @property
    def scripts(self) -> dict[str, str]:
        known = self.made.details.get("scripts", {})
        return {code: script for own, script in known.items() for code in codes_of(own)} | dict(known)

    @property
    def codes(self) -> list[str]:
        """The languages as the names of its files have them, which may say more."""
        return list(self.made.details.get("codes", []))

    @property
    def is_reversed(self) -> bool:
        return not same_languages(str(self.direction), self.made.details["direction"])

    @property
    def reference_count(self) -> int:
        return 1 if self.is_reversed or self.made.details.get("in_shards") else len(Corpus.of(self.made).sources)

    @cached_property
    def texts(self) -> tuple[list[str], list[list[str]]]:
        """The source and the references of each line."""
        rows = to_arrow(self.lake.read("testsets", [self.made.key]).select("line", "src", "references")).sort_by("line")
        sources, references = rows["src"].to_pylist(), rows["references"].to_pylist()
        if self.is_reversed:
            return [texts[0] for texts in references], [[text] for text in sources]
        return sources, references

    @cached_property
    def segment_ids(self) -> list[str]:
        """The published id of each line. There are none unless the set's files had them."""
        made = self.lake.state.get("test_segments", self.made.key)
        if not made or made.stale:
            return []
        rows = to_arrow(self.lake.read("test_segments", [made.key]).select("line", "doc_id", "seg_id")).sort_by("line")
        return list(map(segment_id, rows["doc_id"].to_pylist(), rows["seg_id"].to_pylist()))

    def forget_texts(self) -> None:
        self.__dict__.pop("texts", None)

    def __str__(self) -> str:
        return f"{self.made.key[1]} ({self.direction})"


def _registered(lake: Lake, name: str, direction: Direction) -> Corpus:
    made = find_testset(lake.state, direction.lang_pair, name)
    return select_testsets(lake, name, made.key[0] if made else direction.lang_pair)[0]


def find_tests(lake: Lake, name: str, directions: Sequence[Direction] = ()) -> list[Test]:
    """Without `directions`: the registered one of each language pair, and for a multi-way set the reverse as well."""
    wanted = [(_registered(lake, name, direction), direction) for direction in dict.fromkeys(directions)]
    for testset in [] if directions else select_testsets(lake, name):
        details = lake.state.slices[testset.slice_in("testsets")].details
        direction = Direction.parse(details["direction"])
        wanted += [(testset, direction), (testset, direction.reversed)][: 2 if details.get("pivot") else 1]
    refuse_changed_inputs([testset for testset, _ in wanted])
    return [Test(lake, lake.state.slices[testset.slice_in("testsets")], direction) for testset, direction in wanted]
