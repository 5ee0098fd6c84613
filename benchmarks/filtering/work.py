"""The work folder: a fresh lake for each run of ours, and the saved results of the peers."""

import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from deltalake import DeltaTable

from benchmarks.filtering.figures import Filtered
from benchmarks.generate import Pair
from benchmarks.measure import measure
from benchmarks.multi30k import write_pairs
from bitextlake.app.cli import run_command
from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.tables import SCORES
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeView
from bitextlake.lake.lake import Lake


@dataclass(frozen=True)
class Run:
    """An empty folder in which commands run, on the default engine."""

    folder: Path
    language: str

    def command(self, line: str) -> None:
        """In this process, which saves a start-up."""
        with chdir(self.folder), redirect_stdout(io.StringIO()) as log, redirect_stderr(log):
            code = run_command(line.split())
        if code:
            sys.exit(f"{line} failed:\n{log.getvalue()}")

    def cpu_seconds(self, line: str) -> float:
        return measure([sys.executable, "-m", "bitextlake", *line.split()], self.folder / "log").cpu

    def ingest(self, name: str, pairs: Sequence[Pair], role: str = "train") -> None:
        self.command(f"ingest {self.written(name, pairs)} --role {role}")

    def written(self, name: str, pairs: Sequence[Pair]) -> str:
        """The arguments with which a command reads these pairs as a corpus."""
        write_pairs(self.folder / f"{name}.tsv", pairs)
        return f"{name}.tsv --langs en-{self.language} --corpus {name} --src-col 1 --tgt-col 2 --no-header"

    def rows(self, table: str, **equal: str) -> list[dict[str, Any]]:
        rows = DeltaTable(self.folder / "lake" / table).to_pyarrow_dataset().to_table().to_pylist()
        return [row for row in rows if equal.items() <= row.items()]

    def by_line(self, table: str, column: str, lines: int, **equal: str) -> list[Any]:
        """A value for each input line of a corpus. A line without one is an error."""
        values = {row["pair_id"]: row[column] for row in self.rows(table, **equal)}
        return [values[line] for line in range(1, lines + 1)]

    def score(self, scorer: str, corpus: str, lines: int, is_timed: bool = False) -> Filtered:
        cpu = (self.cpu_seconds if is_timed else self.command)(f"score --corpus {corpus} --scorer {scorer}")
        scores = np.array(self.by_line("scores", "score", lines, corpus=corpus, scorer=scorer))
        lake = Lake(locate(str(self.folder / "lake")))
        lake.refresh()
        threshold = LakeView(lake).one(SCORES, (f"en-{self.language}", corpus, scorer)).facts.threshold
        return Filtered(scores, None if threshold is None else scores < threshold, cpu)

    def curate(self, name: str, pairs: Sequence[Pair], flags: str = "") -> np.ndarray:
        """Which pairs it does not keep."""
        self.command(f"curate {self.written(name, pairs)} {flags}")
        return ~np.array(self.by_line("verdicts", "kept", len(pairs), corpus=name))


@dataclass(frozen=True)
class Work:
    folder: Path
    reuses_peers: bool

    @contextmanager
    def run(self, language: str) -> Iterator[Run]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.folder) as folder:
            yield Run(Path(folder), language)

    def saved(self, name: str, basis: object, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, as JSON. `basis` is all the input and the settings that decide it."""
        file = self.folder / "peers" / f"{name}-{fingerprint(basis)}.json"
        if not (self.reuses_peers and file.exists()):
            print(f"Running {name}.", file=sys.stderr)
            result = json.dumps(compute())
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(result)
        return json.loads(file.read_text())
