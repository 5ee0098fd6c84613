"""`bitextlake export moses`"""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.options import CorpusNames, Langs, Metavar, PathText
from bitextlake.translation.training.options import PHRASE_MEMORY_WEIGHT

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord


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

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.languages import Direction
        from bitextlake.corpus.files.guard import FileGuard
        from bitextlake.corpus.files.staging import remove_abandoned, staging_folder
        from bitextlake.corpus.testsets import find_tests
        from bitextlake.engine.session import size_session
        from bitextlake.engine.storage.locate import locate
        from bitextlake.lake.scratch import scratch_space
        from bitextlake.methods.phrase.moses import INI
        from bitextlake.translation.phrase.export import write_moses
        from bitextlake.translation.phrase.system import PhraseSystem

        lake, folder, made = runner.store, locate(self.out), self._system(runner.store)
        FileGuard(lake).check_place(folder)
        remove_abandoned(folder)
        if (found := folder.stat()) and (not found.is_folder or folder.children()):
            raise UserError(f"{folder} exists, and is not an empty folder. Remove it, or choose another --out.")
        tests = [test for name in self.testset for test in find_tests(lake, name, [Direction.parse(made.key[2])])]
        system = PhraseSystem(lake, made)
        size_session(3 * system.model.tokens)
        with scratch_space(lake) as scratch, staging_folder(folder) as staging:
            counts = write_moses(system, tests, staging / "new", scratch)
            # moses.ini comes last, so a folder with it is whole.
            files = sorted((staging / "new").children(), key=lambda file: file.name == INI)
            guard = FileGuard(lake)
            for file in files:
                guard.check(folder / file.name)
            for file in files:
                file.move_to(folder / file.name)
        return Outcome(
            f"{counts['phrase_pairs']:,} phrase pairs and {counts['ngrams']:,} n-grams are in {folder}.", counts
        )

    def _system(self, lake: "Lake") -> "SliceRecord":
        from bitextlake.corpus.corpora import require_lake

        require_lake(lake)
        held = [made for made in lake.state.of_table("systems") if made.details["kind"] == "phrase"]
        held = [made for made in held if not self.langs or made.key[2] == str(self.langs)]
        if not (found := [made for made in held if made.key[1] == self.system]):
            known = suggestion(self.system, sorted({made.key[1] for made in held}))
            raise UserError(f"The lake holds no phrase-based system named {self.system}. {known}")
        if len(found) > 1:
            raise UserError(f"{self.system} has several directions. Choose with --langs.")
        return found[0]


if __name__ == "__main__":
    submit(ExportMoses)
