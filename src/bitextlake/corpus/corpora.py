"""The corpora of a lake, and the files that they were read from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.ids import LINE_BITS
from bitextlake.base.keys import Key
from bitextlake.base.languages import has_language
from bitextlake.engine.storage.content import content_of
from bitextlake.engine.storage.locate import locate
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import Slice, State, slice_name

SOURCE_TABLES = ("pairs", "testsets", "monolingual")
"""The tables whose slices list the files that they were read from."""


class SourceFile(BaseModel):
    """An input file as it was when it was read. `name` is its value in the `file` columns.

    `part` names a member or a sheet. Then `size`, `stamp` and `digest` are those of the whole archive.
    """

    name: str
    path: str
    part: str
    size: int
    stamp: str
    digest: str


class Source(BaseModel):
    """One input of a corpus: a file, or files that are read in step. `settings` says how.

    It is `superseded` once a landing folder has got other lines under its name. Its own lines stay in the corpus.
    `confirmed_settings` are those of later readers that gave the same pairs. They are no part of a fingerprint.
    """

    ordinal: int
    files: list[SourceFile]
    settings: dict[str, Any]
    lines: int = 0
    rejected: dict[str, int] = {}
    superseded: bool = False
    confirmed_settings: dict[str, Any] | None = None

    @property
    def is_mined(self) -> bool:
        """Then its files are documents, and its lines are the ranks of the pairs that were found in them."""
        return "mined_as" in self.settings

    @property
    def name(self) -> str:
        return str(self.settings.get("mined_as") or self.files[0].name)


@dataclass(frozen=True)
class Corpus:
    lang_pair: str
    name: str
    sources: list[Source]

    @classmethod
    def of(cls, pairs: Slice) -> "Corpus":
        return cls(pairs.key[0], pairs.key[1], [Source(**source) for source in pairs.details["sources"]])

    @property
    def key(self) -> Key:
        return (self.lang_pair, self.name)

    @property
    def lines(self) -> int:
        return sum(source.lines for source in self.sources)

    @property
    def rejected(self) -> Counter[str]:
        return sum((Counter(source.rejected) for source in self.sources), Counter())

    @property
    def pairs(self) -> int:
        return self.lines - self.rejected.total()

    @property
    def is_trial(self) -> bool:
        """Whether --limit cut an input short."""
        return any(source.lines == source.settings["limit"] for source in self.sources)

    @property
    def made_by(self) -> str:
        return "mine" if self.sources[0].is_mined else str(self.sources[0].settings.get("made_by", "ingest"))

    @property
    def flags(self) -> str:
        """The options that narrow a command to this corpus."""
        return f"--langs {self.lang_pair} --corpus {self.name}"

    def ids_at(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        """The `pair_id` of each line, counted from 0 through all the inputs."""
        starts = np.cumsum([0, *(source.lines for source in self.sources[:-1])])
        ordinals = np.searchsorted(starts, positions, "right") - 1
        return np.asarray((ordinals << LINE_BITS) + positions - starts[ordinals] + 1)

    def slice_in(self, table: str) -> str:
        return slice_name(table, self.key)

    def __str__(self) -> str:
        return f"{self.name} ({self.lang_pair})"


def all_corpora(lake: Lake) -> list[Corpus]:
    return [Corpus.of(pairs) for pairs in lake.state.of_table("pairs")]


def total_lines(lake: Lake) -> int:
    return sum(corpus.lines for corpus in all_corpora(lake))


def all_testsets(lake: Lake, lang_pair: str | None = None) -> list[Corpus]:
    return [Corpus.of(made) for made in lake.state.of_table("testsets") if lang_pair in (None, made.key[0])]


def find_testset(state: State, lang_pair: str, name: str) -> Slice | None:
    """The one registered for that pair, or else under other codes for the same two languages."""
    if made := state.get("testsets", (lang_pair, name)):
        return made
    named = (made for made in state.of_table("testsets") if made.key[1] == name)
    return next((made for made in named if all(has_language(made.key[0], code) for code in lang_pair.split("-"))), None)


def find_corpus(lake: Lake, key: Key, table: str = "pairs") -> Corpus | None:
    """A corpus or, in the table `testsets`, a test set."""
    pairs = lake.state.get(table, key)
    return Corpus.of(pairs) if pairs else None


def source_files(state: State) -> Iterator[SourceFile]:
    """Those of every corpus, test set and pool."""
    for made in state.slices.values():
        if made.table in SOURCE_TABLES:
            yield from (SourceFile(**file) for source in made.details["sources"] for file in source["files"])


def changed_inputs(corpus: Corpus) -> list[SourceFile]:
    """Input files that are still in their place, but no longer hold what was read."""
    changed = []
    for file in (file for source in corpus.sources if not source.superseded for file in source.files):
        location = content_of(locate(file.path))
        stat = location.stat()
        if stat and stat.stamp != file.stamp and (stat.size != file.size or location.sha256() != file.digest):
            changed.append(file)
    return changed


def refuse_changed_inputs(corpora: Sequence[Corpus]) -> None:
    for corpus in corpora:
        for file in changed_inputs(corpus):
            raise UserError(
                f"{file.path} has changed since it was read, so {corpus} is stale. {corpus.made_by.title()} it again, "
                "or move it away to use the corpus as it was read."
            )


def require_lake(lake: Lake) -> None:
    if not lake.exists():
        raise UserError(f"There is no lake at {lake.root}. Give --lake, or make one with `bitextlake curate`.")


def select_corpora(lake: Lake, lang_pair: str | None = None, names: Sequence[str] = ()) -> list[Corpus]:
    """The corpora that `--langs` and `--corpus` leave, in the order named. Refuses an empty choice."""
    require_lake(lake)
    corpora = all_corpora(lake)
    if not corpora:
        raise UserError(f"The lake at {lake.root} holds no corpus. Add one with `bitextlake ingest`.")
    if lang_pair:
        held = sorted({corpus.lang_pair for corpus in corpora})
        if lang_pair not in held:
            raise UserError(f"The lake holds no {lang_pair} corpus. It has {', '.join(held)}.")
        corpora = [corpus for corpus in corpora if corpus.lang_pair == lang_pair]
    known = sorted({corpus.name for corpus in corpora})
    for name in names:
        if name not in known:
            scope = f"{lang_pair} corpus" if lang_pair else "corpus"
            raise UserError(f"The lake holds no {scope} named {name}. {suggestion(name, known)}")
    return [corpus for name in names for corpus in corpora if corpus.name == name] or corpora


def keys_of(corpora: Sequence[Corpus]) -> list[Key]:
    return [corpus.key for corpus in corpora]


def profiles_of(corpora: Sequence[Corpus]) -> list[str]:
    return sorted({source.settings["profile"] for corpus in corpora for source in corpus.sources})


def select_testsets(lake: Lake, name: str, lang_pair: str | None = None) -> list[Corpus]:
    """The test sets of that name, one for each language pair. Refuses an empty choice."""
    require_lake(lake)
    held = all_testsets(lake, lang_pair)
    if not (found := [test for test in held if test.name == name]):
        raise UserError(
            f"The lake holds no {f'{lang_pair} ' if lang_pair else ''}test set named {name}. "
            f"{suggestion(name, sorted({test.name for test in held}))} "
            "`ingest --role test` and `testset add` register one."
        )
    return found
