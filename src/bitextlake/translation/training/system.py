"""What training a system of any kind involves: fixing its pairs, and registering it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.progress import note
from bitextlake.corpus.choosing.registered import screening_mark
from bitextlake.corpus.testsets import find_tests
from bitextlake.engine.session import size_session
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import DataFile, SliceRecord
from bitextlake.methods.metrics.surface import check_tokeniser, tokeniser_for
from bitextlake.translation.systems import FOLDER, folder_of
from bitextlake.translation.training.data import TrainingData
from bitextlake.translation.training.options import TrainerOptions

TUNED_HALF, HELD_OUT_HALF = slice(0, None, 2), slice(1, None, 2)


class Training(ABC):
    """One system. Its fingerprint is that of its text, so a change that leaves that alone costs no training.

    With `halves_dev`, it sees only every other line of the dev set.
    """

    def __init__(
        self, lake: Lake, name: str, data: TrainingData, options: TrainerOptions, halves_dev: bool = False
    ) -> None:
        direction = data.options.langs
        check_tokeniser(tokeniser_for(direction.target))
        self._lake, self.name, self.data, self._options = lake, name, data, options
        [self._dev] = find_tests(lake, options.dev, [direction])
        self._halves_dev = halves_dev
        self._settings = fingerprint(self._identity(), self._dev.registered.fingerprint, halves_dev)
        self._files: list[DataFile] = []
        self.made = SliceRecord(table="systems", key=(direction.lang_pair, name, str(direction)), fingerprint="")

    @abstractmethod
    def _identity(self) -> object:
        """All that decides the system, but for its text."""

    def _other_text(self) -> object:
        """What tells apart any text that it learns from besides its pairs."""
        return None

    @property
    def stored(self) -> SliceRecord | None:
        made = self._lake.state.get("systems", self.made.key)
        return made if made and folder_of(self._lake, made).exists() else None

    @property
    def has_other_options(self) -> bool:
        """Whether it would replace a system for another reason than that its corpora have changed."""
        held, mono = self.stored.details if self.stored else None, [made.name for made in self.data.mono]
        wanted = {"settings": self._settings, "selection": self.data.options.description, "mono": mono}
        return bool(held and any(held[name] != value for name, value in wanted.items()))

    def prepare(self) -> bool:
        """Stages the pairs. Returns whether there is anything to train."""
        lake, data, stored = self._lake, self.data, self.stored
        if stored and (stored.details["plan"], stored.details["settings"]) == (data.plan, self._settings):
            return False
        found = self._stage()
        if not found["pairs"]:
            reason = "Every pair matches a test set" if found["test_matches"] else "No pair meets the options"
            raise UserError(f"{reason}, so {self.name} has nothing to train on.")
        if found["pairs"] < (data.options.sample or 0):
            note(f"There are only {found['pairs']:,} pairs, fewer than --sample asks for.")
        self.made.fingerprint = fingerprint(self.made.key, self._settings, found["contents"], self._other_text())
        self.made.details = found | {
            "plan": data.plan,
            "pairs_plan": data.pairs_plan,
            "settings": self._settings,
            "made_from": data.made_from,
            "profile": data.profile,
            "corpora": [corpus.name for corpus in data.corpora],
            "selection": data.options.description,
            "mono": [made.name for made in data.mono],
            "kept_out": list(map(screening_mark, data.tests.slices)),
            "kind": self._options.kind,
            "dev": self._options.dev,
            "dev_content": self._dev.registered.fingerprint,
        }
        if stored and stored.fingerprint == self.made.fingerprint:
            details = stored.details | self.made.details
            lake.commit([Change("systems", [stored.model_copy(update={"details": details})], None)])
            return False
        if stored:
            note(f"The text or settings of {self.name} have changed. It is replaced once the new one is trained.")
        return True

    def _stage(self) -> dict[str, Any]:
        """`contents` has each corpus's name, size and checksum. Pairs that a system has are not chosen anew."""
        size_session(sum(corpus.pairs for corpus in self.data.corpora))
        lake, key = self._lake, {name: F.lit(value) for name, value in self.made.columns.items()}
        for twin in lake.state.of_table("systems"):
            if twin.details["pairs_plan"] == self.data.pairs_plan and lake.state.get("training_pairs", twin.key):
                self._files = lake.stage("training_pairs", lake.read("training_pairs", [twin.key]).withColumns(key))
                return {name: twin.details[name] for name in ("pairs", "test_matches", "contents")}
        with scratch_space(lake) as scratch:
            rows, test_matches = self.data.select(scratch)
            self._files = lake.stage("training_pairs", rows.withColumns(key))
        sums = F.count("*"), F.bit_xor(F.xxhash64("pair_id", "src", "tgt"))
        found = {row[0]: list(row) for row in self._pairs().groupBy("corpus").agg(*sums).collect()}
        contents = [found[corpus.name] for corpus in self.data.corpora if corpus.name in found]
        return {"pairs": sum(count for _, count, _ in contents), "test_matches": test_matches, "contents": contents}

    def _pairs(self) -> DataFrame:
        return self._lake.table("training_pairs").read(self._files)

    def _dev_texts(self) -> tuple[list[str], list[list[str]]]:
        (sources, references), lines = self._dev.texts(self._dev.lake), TUNED_HALF if self._halves_dev else slice(None)
        return sources[lines], references[lines]

    def _register(self, columns: Mapping[str, Any], write_model: Callable[[], None]) -> None:
        """`columns` are those of `systems` that its details lack."""
        lake, made = self._lake, self.made
        row = made.columns | made.details | {"folder": f"{FOLDER}/{made.fingerprint}", "trained_at": datetime.now(UTC)}
        row |= {"options": self.data.options.model_dump_json(), **columns}
        pairs = SliceRecord(table="training_pairs", key=made.key, fingerprint=made.fingerprint)

        def publish() -> None:
            # The lake looks only after a `maintain` since its last commit, and that may have been another system's.
            if not all(lake.table("training_pairs").location(file).exists() for file in self._files):
                raise ConflictError("`maintain` removed files that this run had not yet committed.")
            write_model()

        changes = [Change("training_pairs", [pairs], self._files)]
        lake.commit([*changes, Change("systems", [made], lake.stage_rows("systems", [row]))], publish)
