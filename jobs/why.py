"""`bitextlake why`"""

import re
from typing import Annotated

from pydantic import Field, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Metavar, Positional, Scope
from bitextlake.corpus.corpora import select_corpora
from bitextlake.lake import Runner
from bitextlake.pages.why import find_line, tell


class Why(Scope, Job):
    """Tell what became of one input line."""

    name = "why"
    reads = ("pairs", "rejects", "checks", "scores", "alignment_lexicons", "failures", "duplicates", "exclusions")

    line: Annotated[str, Positional, Metavar("FILE:LINE")] = Field(
        description="An input file, by its path or its name, and a line in it, from 1."
    )

    @field_validator("line")
    @classmethod
    def _has_a_number(cls, line: str) -> str:
        if not re.fullmatch(r".+:0*[1-9][0-9]{0,17}", line):
            raise ValueError(f"{line!r} is not a file and a line number from 1, such as web.tsv:12")
        return line

    def memory_weight(self) -> int:
        return 0

    def run(self, runner: Runner) -> Outcome:
        file, _, number = self.line.rpartition(":")
        places = find_line(select_corpora(runner.lake, self.lang_pair, self.corpus), file, int(number))
        return Outcome("\n\n".join(tell(runner.reader, corpus, pair_id) for corpus, pair_id in places))


if __name__ == "__main__":
    submit(Why)
