"""The base class of every job."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from bitextlake.base.errors import NothingToWriteError
from bitextlake.base.options import Metavar, Options, PathText

if TYPE_CHECKING:
    from bitextlake.base.keys import Key
    from bitextlake.corpus.unfinished import CurationStep
    from bitextlake.lake.runner import Runner
    from bitextlake.lake.view import LakeView

OUTPUT_OPTIONS = ("out", "report")
"""The options that name what a job writes. Every other path in its options is guarded as an input."""


@dataclass(frozen=True)
class Outcome:
    """`summary` is for standard output, and `counts` for the `runs` table."""

    summary: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    skipped: bool = False


class Job(Options):
    """A job's fields are its options. Its flags, YAML keys, help and reference page all come from them.

    Its file in `jobs/` imports Spark, Arrow and Numba only inside methods, so that `--help` is quick.
    """

    name: ClassVar[str]
    reads: ClassVar[tuple[str, ...]] = ()
    writes: ClassVar[tuple[str, ...]] = ()
    recorded: ClassVar[bool] = False
    """Whether it gets a row in `runs` although it writes no table."""
    admits_damage: ClassVar[bool] = False
    """Whether it runs on a lake whose tables are not as recorded."""
    shows_progress: ClassVar[bool] = True

    lake: Annotated[PathText, Metavar("URI")] = Field("lake", description="The lake's folder or URI.")
    # It changes no result, so it is left out of every fingerprint.
    engine: Literal["auto", "embedded", "spark"] | None = Field(
        None, exclude=True, description="Where to run. By default, $BITEXTLAKE_ENGINE or else auto."
    )

    def lake_uri(self) -> str:
        return self.lake

    def spark_settings(self) -> dict[str, str]:
        """Settings that it needs and that cannot change once Spark runs."""
        return {}

    def uses_delta_spark(self) -> bool:
        """Whether, on Spark, it reads the tables as Spark's own users do."""
        return False

    def memory_weight(self) -> int:
        """How many times as much memory as `curate` it takes for the same text, on the embedded engine."""
        return 1

    def awaits(self, lake: "LakeView") -> set[str]:
        """The corpora that it would add, once their first file has landed."""
        return set()

    def typed_outputs(self) -> list[str]:
        """The names to write to, as the user gave them."""
        values = [getattr(self, key, None) for key in OUTPUT_OPTIONS]
        return [path for value in filter(None, values) for path in (value if isinstance(value, list) else [value])]

    def curation_steps(self, key: "Key") -> list["CurationStep"]:
        """What it does to that corpus, without which a `curate` or a pipeline leaves the corpus unfinished."""
        return []

    def preflight(self, lake: "LakeView") -> None:
        """Refuses what can be refused before any job of the command has run, such as a missing file."""

    @abstractmethod
    def run(self, runner: "Runner") -> Outcome:
        """Does the work. It is called again if it raises ConflictError."""

    def follow_ups(self, lake: "LakeView") -> list["Job"]:
        """The jobs to run once this one is done, such as the export of `mine --out`. Each gets its own row in `runs`."""
        return []

    def describe_follow_up(self, job: "Job", outcome: Outcome | NothingToWriteError) -> str:
        """What one of them adds to this job's summary. A job that can do without one returns a line for its error."""
        if isinstance(outcome, NothingToWriteError):
            raise outcome
        return outcome.summary
