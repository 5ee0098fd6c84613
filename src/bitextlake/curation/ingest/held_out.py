"""Registers the validation and test splits that came with a corpus as test sets."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bitextlake.base.errors import UserError
from bitextlake.base.keys import Key
from bitextlake.corpus.corpora import Corpus, find_corpus
from bitextlake.corpus.tables import TESTSETS, Source
from bitextlake.curation.ingest.inputs import Input
from bitextlake.curation.ingest.plan import same_content
from bitextlake.curation.ingest.splits import Split
from bitextlake.curation.ingest.testsets import Registration, register
from bitextlake.formats import names
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord

_MOST_IN_PREFIX = 36  # A name may have 64 characters.
_MOST_IN_LABEL = 20


def register_splits(
    lake: Lake, lang_pair: str, corpus: str | None, splits: Mapping[Split, Sequence[Input]], keeps_earlier: bool
) -> tuple[list[Key], bool]:
    """The test sets, and whether any had to be read. Each is named after the corpus, or else after its folder.

    With `keeps_earlier`, as in a landing folder, other lines under an old file name are a further test set.
    """
    tests: list[Registration] = []
    earlier: list[SliceRecord] = []
    for split, shards in splits.items():
        # Even a trial must know the whole test set.
        whole = [replace(shard, settings=shard.settings | {"limit": None}) for shard in shards]
        name = f"{(corpus or _dataset_name(split.place))[:_MOST_IN_PREFIX]}-{split.label[:_MOST_IN_LABEL]}".strip("-")
        keys = ((lang_pair, name if number == 1 else f"{name}-{number}") for number in itertools.count(1))
        taken = {test.key for test in tests}
        for key in (key for key in keys if key not in taken):
            before = find_corpus(lake, key, TESTSETS)
            if not before or _is_renewed_by(before, whole, keeps_earlier):
                break
            earlier += _superseded(lake, before, whole)
        tests.append(Registration(key, whole, "replace", in_shards=True))
    try:
        is_new = register(lake, tests)
    except UserError as error:
        raise UserError(
            f"{error} By its name it is a validation or test split, which becomes a test set. Correct it, give only "
            "the training files, or give --no-splits to read it as training data."
        ) from error
    if earlier:
        lake.commit([Change("testsets", list({made.key: made for made in earlier}.values()), None)])
    return [test.key for test in tests], is_new


def _dataset_name(folder: str) -> str:
    """The nearest folder that is not just `data` or `de-en`."""
    cleaned = (names.cleaned(part.removesuffix(".zip")) for part in reversed(folder.split("/")))
    return next((name for name in cleaned if name and name != "data"), "")


def _is_renewed_by(before: Corpus, shards: Sequence[Input], keeps_earlier: bool) -> bool:
    """A test set from other files is never replaced, since its lines would be exported again."""
    return all(
        any(
            _has_content_of(shard, source) or (_is_at_place_of(shard, source) and not keeps_earlier) for shard in shards
        )
        for source in before.sources
    )


def _superseded(lake: Lake, before: Corpus, shards: Sequence[Input]) -> list[SliceRecord]:
    """The record of a test set that stays, if some of its files now hold other lines. Unmarked, it would be stale."""
    sources = [
        source.model_copy(update={"superseded": True})
        if any(_is_at_place_of(shard, source) and not _has_content_of(shard, source) for shard in shards)
        else source
        for source in before.sources
    ]
    made = lake.state.slices[before.slice_in("testsets")]
    details = made.details | {"sources": [source.model_dump() for source in sources]}
    return [made.model_copy(update={"details": details})] if sources != before.sources else []


def _is_at_place_of(shard: Input, source: Source) -> bool:
    places = [(file.location.path, file.part) for file in shard.files]
    return not source.superseded and places == [(file.path, file.part) for file in source.files]


def _has_content_of(shard: Input, source: Source) -> bool:
    return [file.part for file in shard.files] == [file.part for file in source.files] and same_content(shard, source)
