"""Trains systems with Marian, side by side where there is room, and registers each as it ends."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from bitextlake.base.progress import note, working
from bitextlake.engine import folders
from bitextlake.engine.session import cancel_tasks, core_count, engine
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.engine.storage.location import Location
from bitextlake.lake.resume import resumable
from bitextlake.methods.models.devices import Placement
from bitextlake.translation.systems import folder_of
from bitextlake.translation.training.marian import BEST, History, Trainer, progress_in
from bitextlake.translation.training.options import TrainerOptions
from bitextlake.translation.training.recipe import Recipe
from bitextlake.translation.training.rounds import train_in_rounds
from bitextlake.translation.training.system import Training

VERSION = 1

_MOST_AT_ONCE = 32
_MOST_THREADS = 8


class NeuralTraining(Training):
    live_log: str | None = None

    @cached_property
    def _recipe(self) -> Recipe:
        return Recipe.of(self._options, self.data.options.seed, self.data.profile)

    def _identity(self) -> object:
        return VERSION, asdict(self._recipe)

    def run(self, placement: Placement, threads: int, lane: int, lanes: int, guard: threading.Lock) -> None:
        """`guard` keeps the threads from using the lake's state at once."""
        lake, label = self._lake, f"{self.name} ({self._dev.direction})"
        with resumable(lake, self.made.name, self.made.fingerprint) as rounds:
            self.live_log = (rounds.folder / "marian.log").path if isinstance(lake.root, LocalLocation) else None
            with guard:
                pairs, dev = self._pairs(), self._dev_texts()
            trainer = Trainer(
                self._recipe, self._dev.direction, self.made.details["pairs"], dev, threads, self.live_log
            )
            checkpoint, history = train_in_rounds(label, trainer, pairs, rounds, placement, lane, lanes)
            with guard:
                self._finish(checkpoint, history)

    def progress(self) -> str:
        try:
            found = progress_in(Path(self.live_log).read_text("utf-8", "replace")[-4096:]) if self.live_log else ""
        except OSError:
            return ""
        return found and f"{self.name}: {found}"

    def _finish(self, checkpoint: Location, history: History) -> None:
        made, folder = self.made, folder_of(self._lake, self.made)
        made.details |= {"dev_bleu": max(history.bleu), "best_epoch": history.best_epoch, "epochs": len(history.bleu)}
        made.details |= history.model_dump(include={"updates", "seconds", "checksum"})
        made.details["preset"] = self._options.preset
        self._register(
            {"history": history.bleu, "marian": self._recipe.marian},
            lambda: folders.unpack(folders.stored_files(checkpoint, f"{BEST}/"), folder),
        )


def train_side_by_side(trainings: Sequence[NeuralTraining], options: TrainerOptions) -> int:
    """Returns how many had to be trained. If one fails, the others still finish."""
    waiting = sorted((each for each in trainings if each.prepare()), key=lambda each: -each.made.details["pairs"])
    if not waiting:
        return 0
    is_local, placement = engine().is_local, Placement.chosen(options)
    if options.preset == "paper" and not placement.on_gpu:
        note("The paper preset would take weeks on a CPU. --device gpu uses a GPU, and --preset tiny needs none.")
    # A cluster queues the tasks that it has no room for. Locally, they share out the cores or the GPUs.
    room = placement.local_gpus or max(1, core_count() // (options.threads or 1))
    lanes = min(len(waiting), room if is_local else _MOST_AT_ONCE)
    cpus = core_count() // lanes if is_local else int(engine().setting("spark.task.cpus") or 1)
    threads = options.threads or max(1, min(cpus, _MOST_THREADS))
    free: queue.SimpleQueue[int] = queue.SimpleQueue()
    for lane in range(lanes):
        free.put(lane)
    guard = threading.Lock()

    def run(training: NeuralTraining) -> None:
        lane = free.get()
        try:
            training.run(placement, threads, lane, lanes, guard)
        finally:
            free.put(lane)

    with (
        working("training", lambda: "; ".join(filter(None, map(NeuralTraining.progress, waiting)))),
        ThreadPoolExecutor(lanes) as pool,
    ):
        futures = [pool.submit(run, training) for training in waiting]
        try:
            errors = [error for future in as_completed(futures) if (error := future.exception())]
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            cancel_tasks()
            raise
    for error in errors:
        raise error
    return len(waiting)
