"""`bitextlake export moses`"""

from typing import Annotated

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction
from bitextlake.base.options import CorpusNames, Langs, Metavar, PathText
from bitextlake.corpus.corpora import require_lake
from bitextlake.corpus.files.guard import FileGuard
from bitextlake.corpus.files.staging import remove_abandoned
from bitextlake.corpus.testsets import find_tests
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeView, Runner
from bitextlake.translation.phrase.export import export_moses
from bitextlake.translation.tables import SYSTEMS, TrainedSystem
from bitextlake.translation.training.options import PHRASE_MEMORY_WEIGHT


class ExportMoses(Job):
    """Write a phrase-based system as a phrase table, a reordering table, an ARPA file and moses.ini."""

    name = "export moses"
    reads = ("systems", "testsets")
    recorded = True

    system: Annotated[str, Metavar("NAME")] = Field(description="A system that `train --kind phrase` made.")
    out: Annotated[PathText, Metavar("FOLDER")] = Field(description="A folder that is new or empty.")
    langs: Langs | None = Field(None, description="The system's direction, if it has several.")
    testset: CorpusNames = Field([], description="Also write these test sets, in the system's tokens.")

    def memory_weight(self) -> int:
        return PHRASE_MEMORY_WEIGHT

    def run(self, runner: Runner) -> Outcome:
        lake, folder, system = runner.lake, locate(self.out), self._system(runner.lake)
        FileGuard(lake).check_place(folder)
        remove_abandoned(folder)
        if (stat := folder.stat()) and (not stat.is_folder or folder.children()):
            raise UserError(f"{folder} exists, and is not an empty folder. Remove it, or choose another --out.")
        direction = Direction.parse(system.key.direction)
        tests = [test for name in self.testset for test in find_tests(lake, name, [direction])]
        counts = export_moses(runner.reader, system.facts, tests, folder)
        return Outcome(
            f"{counts['phrase_pairs']:,} phrase pairs and {counts['ngrams']:,} n-grams are in {folder}.", counts
        )

    def _system(self, lake: LakeView) -> TrainedSystem:
        require_lake(lake)
        held = [system for system in lake.all(SYSTEMS) if system.facts.kind == "phrase"]
        held = [system for system in held if not self.langs or system.key.direction == str(self.langs)]
        if not (named := [system for system in held if system.key.system == self.system]):
            known = suggestion(self.system, sorted({system.key.system for system in held}))
            raise UserError(f"The lake holds no phrase-based system named {self.system}. {known}")
        if len(named) > 1:
            raise UserError(f"{self.system} has several directions. Choose with --langs.")
        return named[0]


if __name__ == "__main__":
    submit(ExportMoses)
