"""Trains in a folder on an executor.

Marian runs in legs, each to the end of an epoch or to a round number of updates. Where the legs end depends on the data
alone, so a run that was killed and resumed makes the same model.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic import BaseModel

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.engine.task import kill_if_cancelled
from bitextlake.methods.metrics.surface import plain_bleu
from bitextlake.methods.models.conversion import TRANSLATOR, manifest, write_manifest
from bitextlake.methods.models.converters.marian import convert_marian
from bitextlake.methods.models.framing import Framing, Languages
from bitextlake.methods.models.translator import Decoding, Translator
from bitextlake.translation.training.recipe import Recipe
from bitextlake.translation.training.vocabulary import learn_vocabulary

CORPUS, STATE, BEST, HISTORY = "train.tsv", "state", "best", "history.json"
LEG_UPDATES = 10_000

# Python ignores SIGPIPE. With it, Marian dies at its next line of log once the worker has.
_LAUNCH = "import signal, pymarian.__main__ as m; signal.signal(signal.SIGPIPE, signal.SIG_DFL); m.main()"
_UPDATE = re.compile(r"Ep\. (\d+) : Up\. (\d+) .* Cost (\S+)")


class History(BaseModel):
    """`bleu` has the dev set's after each epoch."""

    bleu: list[float] = []
    updates: int = 0
    seconds: float = 0
    checksum: str = ""

    @property
    def best_epoch(self) -> int:
        """Of equal ones the last, since a young model may score 0 for several epochs."""
        return max(range(len(self.bleu)), key=lambda at: (self.bleu[at], at)) + 1

    def is_finished(self, recipe: Recipe) -> bool:
        is_stalled = bool(self.bleu) and len(self.bleu) - self.best_epoch >= recipe.patience
        return is_stalled or len(self.bleu) >= recipe.epochs or 0 < recipe.updates <= self.updates


def progress_in(log: str) -> str:
    if not (reports := _UPDATE.findall(log)):
        return ""
    epoch, update, loss = reports[-1]
    return f"epoch {epoch}, update {int(update):,}, loss {float(loss):.2f}"


@dataclass(frozen=True)
class Trainer:
    """`live_log` is a file that the driver can watch, if the executors can reach one."""

    recipe: Recipe
    direction: Direction
    pairs: int
    dev: tuple[list[str], list[list[str]]]
    threads: int
    live_log: str | None

    def advance(self, folder: Path, gpus: list[int], seconds: float) -> None:
        """Trains on `CORPUS` for whole legs, until the time is up. All that must be kept is then in `STATE`."""
        state, began = folder / STATE, time.monotonic()
        state.mkdir(exist_ok=True)
        history = History.model_validate_json((state / HISTORY).read_bytes() if (state / HISTORY).exists() else "{}")
        if not (state / "vocab.spm").exists():
            learn_vocabulary(folder / CORPUS, self.pairs, self.recipe.pieces, state / "vocab.spm")
        while not history.is_finished(self.recipe):
            goal = (history.updates // LEG_UPDATES + 1) * LEG_UPDATES
            goal = min(goal, self.recipe.updates or goal)
            self._run(folder, gpus, f"{len(history.bleu) + 1}e,{goal}u")
            history.updates = yaml.safe_load((state / "model.npz.progress.yml").read_bytes())["batches"]
            if history.updates < goal or goal == self.recipe.updates:
                self._validate(folder, history)
            if time.monotonic() - began >= seconds:
                break
        history.seconds += time.monotonic() - began
        (state / HISTORY).write_text(history.model_dump_json())

    def _run(self, folder: Path, gpus: list[int], until: str) -> None:
        command = [sys.executable, "-c", _LAUNCH, "train", *self.recipe.arguments(gpus, self.threads), "--after", until]
        command += ["--model", f"{STATE}/model.npz", "--train-sets", CORPUS, "--tsv", "--tempdir", ".", "--overwrite"]
        command += ["--vocabs", *[f"{STATE}/vocab.spm"] * 2]
        if "disp-freq" not in self.recipe.marian:
            command += ["--disp-freq", "100u"]
        errors = []
        with (
            subprocess.Popen(
                command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
            ) as marian,
            (folder / STATE / "train.log").open("a", encoding="utf-8") as log,
            Path(self.live_log or os.devnull).open("w", encoding="utf-8", buffering=1) as live,
        ):
            kill_if_cancelled(marian)
            for line in marian.stdout or []:
                errors += re.findall(r"Error: (.*)", line)
                if "[config]" not in line:
                    log.write(line)
                    live.write(line)
        if marian.returncode and errors:
            raise UserError(f"Marian failed: {errors[0].strip()}")
        if marian.returncode:
            raise RuntimeError(f"Marian ended with code {marian.returncode}. Did it run out of memory?")

    def _validate(self, folder: Path, history: History) -> None:
        """Greedily on the CPU: memory that CTranslate2 took on the GPU would be missing in the next leg."""
        state, model = folder / STATE, folder / "candidate"
        settings = convert_marian(state / "model.npz", [state / "vocab.spm"] * 2, [], model, "float32")
        languages = Languages(sources={self.direction.source: ""}, targets={self.direction.target: ""})
        write_manifest(
            model, TRANSLATOR, settings | {"languages": languages.model_dump(), "profile": self.recipe.profile}
        )
        translator = Translator(model, {"device": "cpu", "compute_type": "int8", "intra_threads": 1})
        outputs = [output.text for output in translator.translate(self.dev[0], Decoding(Framing(), beam=1))]
        history.bleu.append(plain_bleu(outputs, self.dev[1], self.direction.target))
        if history.best_epoch == len(history.bleu):
            history.checksum = manifest(model)["checksum"]
            (model / "marian").mkdir()
            for name in ("model.npz", "vocab.spm"):
                shutil.copyfile(state / name, model / "marian" / name)
            shutil.rmtree(state / BEST, ignore_errors=True)
            model.rename(state / BEST)
        shutil.rmtree(model, ignore_errors=True)
        shutil.copyfile(state / "train.log", state / BEST / "marian" / "train.log")
