"""Registers the validation and test splits that came with a corpus as test sets."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bitextlake.base.display import some_of
from bitextlake.base.errors import UserError
from bitextlake.base.keys import TestsetKey
from bitextlake.base.progress import note
from bitextlake.corpus.tables import TESTSETS, Source, TestsetFacts
from bitextlake.curation.ingest.inputs import Input
from bitextlake.curation.ingest.plan import same_content
from bitextlake.curation.ingest.splits import Split
from bitextlake.curation.ingest.testsets import RegisterTestsets, Registration
from bitextlake.formats import names
from bitextlake.lake import Inputs, LakeView, Output, Slice, Target

_MOST_IN_PREFIX = 36  # A name may have 64 characters.
_MOST_IN_LABEL = 20
_MOST_NAMED = 10


class RegisterSplits(RegisterTestsets):
    """Each test set is named after the corpus, or else after its folder.

    With `keeps_earlier`, as in a landing folder, other lines under an old file name are a further test set.
    """

    def __init__(
        self,
        lake: LakeView,
        lang_pair: str,
        corpus: str | None,
        splits: Mapping[Split, Sequence[Input]],
        keeps_earlier: bool,
    ) -> None:
        tests: dict[TestsetKey, Registration] = {}
        self.superseded: dict[TestsetKey, Slice[TestsetKey, TestsetFacts]] = {}
        """New facts for test sets that stay, but whose files now hold other lines. Unmarked, they would be stale."""
        for split, shards in splits.items():
            # Even a trial must know the whole test set.
            whole = [replace(shard, settings=shard.settings.model_copy(update={"limit": None})) for shard in shards]
            prefix = corpus or _dataset_name(split.place)
            name = f"{prefix[:_MOST_IN_PREFIX]}-{split.label[:_MOST_IN_LABEL]}".strip("-")
            keys = (TestsetKey(lang_pair, name if number == 1 else f"{name}-{number}") for number in itertools.count(1))
            for key in (key for key in keys if key not in tests):
                before = lake.get(TESTSETS, key)
                if not before or _is_renewed_by(before.facts.sources, whole, keeps_earlier):
                    break
                if (sources := [_marked(source, whole) for source in before.facts.sources]) != before.facts.sources:
                    self.superseded[key] = before.with_facts(sources=sources)
            tests[key] = Registration(key, whole, "replace", in_shards=True)
        super().__init__(list(tests.values()))

    def compute(self, due: list[Target[TestsetKey, TestsetFacts]], inputs: Inputs) -> Iterator[Output]:
        try:
            yield from super().compute(due, inputs)
        except UserError as error:
            raise UserError(
                f"{error} By its name it is a validation or test split, which becomes a test set. Correct it, give "
                "only the training files, or give --no-splits to read it as training data."
            ) from error

    def announce(self) -> None:
        lines = []
        for key, test in self.tests.items():
            files = some_of((file.name for shard in test.inputs for file in shard.files), _MOST_NAMED)
            lines.append(f"Holding out {files} as the test set {key.testset}. --no-splits would train on it.")
        if len(lines) > _MOST_NAMED:
            lines = [f"{lines[0]} The same goes for {len(lines) - 1:,} more splits."]
        for line in lines:
            note(line)


def _dataset_name(folder: str) -> str:
    """The nearest folder that is not just `data` or `de-en`."""
    cleaned = (names.cleaned(part.removesuffix(".zip")) for part in reversed(folder.split("/")))
    return next((name for name in cleaned if name and name != "data"), "")


def _is_renewed_by(sources: Sequence[Source], shards: Sequence[Input], keeps_earlier: bool) -> bool:
    """A test set from other files is never replaced, since its lines would be exported again."""
    return all(
        any(same_content(each, source) or (_is_at_place_of(each, source) and not keeps_earlier) for each in shards)
        for source in sources
    )


def _marked(source: Source, shards: Sequence[Input]) -> Source:
    is_superseded = any(_is_at_place_of(shard, source) and not same_content(shard, source) for shard in shards)
    return source.model_copy(update={"superseded": True}) if is_superseded else source


def _is_at_place_of(shard: Input, source: Source) -> bool:
    return not source.superseded and shard.places == source.places
