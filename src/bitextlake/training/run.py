"""Trains systems, side by side where there is room, and registers each as it ends."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from pyspark.sql import functions as F

from bitextlake.errors import ConflictError, UserError
from bitextlake.evaluation.tests import find_tests
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.mapping import is_mounted
from bitextlake.lake.resume import resumable
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import DataFile, Slice, fingerprint
from bitextlake.lake.systems import FOLDER, folder_of
from bitextlake.metrics.surface import check_tokeniser, tokeniser_for
from bitextlake.models.devices import Placement
from bitextlake.progress import note, working
from bitextlake.spark import folders
from bitextlake.spark.session import is_local, session
from bitextlake.storage.location import Location
from bitextlake.training.data import TrainingData
from bitextlake.training.marian import BEST, History, Trainer, progress_in
from bitextlake.training.options import TrainerOptions
from bitextlake.training.recipe import Recipe
from bitextlake.training.rounds import train_in_rounds

VERSION = 1

_MOST_AT_ONCE = 32
_MOST_THREADS = 8


class Training:
    """One system. Its fingerprint is that of its pairs, so a change that leaves them alone costs no training."""

    def __init__(self, lake: Lake, name: str, data: TrainingData, options: TrainerOptions) -> None:
        direction = data.options.langs
        check_tokeniser(tokeniser_for(direction.target))
        self._lake, self.name, self.data, self._options = lake, name, data, options
        [self._dev] = find_tests(lake, options.dev, [direction])
        self._recipe = Recipe.of(options, data.options.seed, data.profile)
        self._settings = fingerprint(VERSION, asdict(self._recipe), self._dev.made.fingerprint)
        self._files: list[DataFile] = []
        self.made = Slice(table="systems", key=(direction.lang_pair, name, str(direction)), fingerprint="")
        self.live_log: str | None = None

    @property
    def stored(self) -> Slice | None:
        made = self._lake.state.get("systems", self.made.key)
        return made if made and folder_of(self._lake, made).exists() else None

    @property
    def has_other_options(self) -> bool:
        """Whether it would replace a system for another reason than that its corpora have changed."""
        held = self.stored.details if self.stored else None
        return bool(held and (held["settings"], held["selection"]) != (self._settings, self.data.options.description))

    def prepare(self) -> bool:
        """Stages the pairs. Returns whether there is anything to train."""
        lake, data, stored = self._lake, self.data, self.stored
        if stored and (stored.details["plan"], stored.details["settings"]) == (data.plan, self._settings):
            return False
        with scratch_space(lake) as scratch:
            rows, test_matches = data.select(scratch)
            key = {name: F.lit(value) for name, value in self.made.columns.items()}
            self._files = lake.stage("training_pairs", rows.withColumns(key))
        if not (pairs := sum(file.rows for file in self._files)):
            reason = "Every pair matches a test set" if test_matches else "No pair meets the options"
            raise UserError(f"{reason}, so {self.name} has nothing to train on.")
        if pairs < (data.options.sample or 0):
            note(f"There are only {pairs:,} pairs, fewer than --sample asks for.")
        hashes = F.xxhash64("corpus", "position", "src", "tgt")
        [[digest]] = lake.table("training_pairs").read(self._files).agg(F.bit_xor(hashes)).collect()
        self.made.fingerprint = fingerprint(self.made.key, self._settings, pairs, digest)
        self.made.details = {"plan": data.plan, "settings": self._settings, "made_from": data.made_from}
        self.made.details |= {"pairs": pairs, "test_matches": test_matches, "profile": data.profile}
        self.made.details |= {
            "corpora": [corpus.name for corpus in data.corpora],
            "selection": data.options.description,
        }
        self.made.details |= {"preset": self._options.preset, "dev": self._options.dev}
        self.made.details |= {"dev_content": self._dev.made.fingerprint}
        if stored and stored.fingerprint == self.made.fingerprint:
            details = stored.details | self.made.details
            lake.commit([Change("systems", [stored.model_copy(update={"details": details})], None)])
            return False
        if stored:
            note(f"The pairs or settings of {self.name} have changed. It is replaced once the new one is trained.")
        return True

    def run(self, placement: Placement, threads: int, lane: int, lanes: int, guard: threading.Lock) -> None:
        """`guard` keeps the threads from using the lake's state at once."""
        lake, label = self._lake, f"{self.name} ({self._dev.direction})"
        with resumable(lake, self.made) as rounds:
            self.live_log = (rounds.folder / "marian.log").path if is_mounted(lake) else None
            with guard:
                pairs, dev = lake.table("training_pairs").read(self._files), self._dev.texts
            trainer = Trainer(
                self._recipe, self._dev.direction, self.made.details["pairs"], dev, threads, self.live_log
            )
            checkpoint, history = train_in_rounds(label, trainer, pairs, rounds, placement, lane, lanes)
            with guard:
                self._register(checkpoint, history)

    def progress(self) -> str:
        try:
            found = progress_in(Path(self.live_log).read_text("utf-8", "replace")[-4096:]) if self.live_log else ""
        except OSError:
            return ""
        return found and f"{self.name}: {found}"

    def _register(self, checkpoint: Location, history: History) -> None:
        lake, made = self._lake, self.made
        made.details |= {"dev_bleu": max(history.bleu), "best_epoch": history.best_epoch, "epochs": len(history.bleu)}
        made.details |= history.model_dump(include={"updates", "seconds", "checksum"})
        row = made.columns | made.details
        row |= {"history": history.bleu, "folder": f"{FOLDER}/{made.fingerprint}", "trained_at": datetime.now(UTC)}
        row |= {"options": self.data.options.model_dump_json(), "marian": self._recipe.marian}
        pairs = Slice(table="training_pairs", key=made.key, fingerprint=made.fingerprint)

        def publish() -> None:
            # The lake looks only after a `maintain` since its last commit, and that may have been another system's.
            if not all(lake.table("training_pairs").location(file).exists() for file in self._files):
                raise ConflictError("`maintain` removed files that this run had not yet committed.")
            folders.unpack(folders.stored_files(checkpoint, f"{BEST}/"), folder_of(lake, made))

        lake.commit(
            [
                Change("training_pairs", [pairs], self._files),
                Change("systems", [made], lake.stage_rows("systems", [row])),
            ],
            publish,
        )


def train_all(trainings: Sequence[Training], options: TrainerOptions) -> int:
    """Returns how many had to be trained. If one fails, the others still finish."""
    waiting = sorted((each for each in trainings if each.prepare()), key=lambda each: -each.made.details["pairs"])
    if not waiting:
        return 0
    context, placement = session().sparkContext, Placement.chosen(options)
    if options.preset == "paper" and not placement.on_gpu:
        note("The paper preset would take weeks on a CPU. --device gpu uses a GPU, and --preset tiny needs none.")
    # A cluster queues the tasks that it has no room for. Locally, they share out the cores or the GPUs.
    room = placement.local_gpus or max(1, context.defaultParallelism // (options.threads or 1))
    lanes = min(len(waiting), room if is_local() else _MOST_AT_ONCE)
    cpus = context.defaultParallelism // lanes if is_local() else int(context.getConf().get("spark.task.cpus") or 1)
    threads = options.threads or max(1, min(cpus, _MOST_THREADS))
    free: queue.SimpleQueue[int] = queue.SimpleQueue()
    for lane in range(lanes):
        free.put(lane)
    guard = threading.Lock()

    def run(training: Training) -> None:
        lane = free.get()
        try:
            training.run(placement, threads, lane, lanes, guard)
        finally:
            free.put(lane)

    with (
        working("training", lambda: "; ".join(filter(None, map(Training.progress, waiting)))),
        ThreadPoolExecutor(lanes) as pool,
    ):
        futures = [pool.submit(run, training) for training in waiting]
        try:
            errors = [error for future in as_completed(futures) if (error := future.exception())]
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            context.stop()
            raise
    for error in errors:
        raise error
    return len(waiting)
