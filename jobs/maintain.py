"""`bitextlake maintain`"""

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.corpus.corpora import require_lake
from bitextlake.lake import Runner
from bitextlake.translation.systems import remove_old_models


class Maintain(Job):
    """Merge small files, and delete those that no table has used for a week.

    It changes no row and makes nothing stale, unless you give --forget-damaged.
    Other runs wait to commit while it works on a table.
    """

    name = "maintain"
    recorded = True
    admits_damage = True

    retain_hours: int = Field(
        168, ge=0, le=10**5, description="Spare files this recent. A job or query that runs for longer may fail."
    )
    forget_damaged: bool = Field(
        False, description="Empty the slices that `status` calls damaged, so that they can be read or made again."
    )

    def run(self, runner: Runner) -> Outcome:
        require_lake(runner.lake)
        forgotten = runner.forget_damaged() if self.forget_damaged else []
        counts = runner.tidy(self.retain_hours)._asdict()
        with runner.locked():
            counts["scratch_folders"] += remove_old_models(runner.lake, self.retain_hours * 3600)
        merged = counts["merged_files"]
        summary = f"Merged {merged:,} small files, and deleted what has been unused for {self.retain_hours:,} hours."
        if forgotten:
            summary = f"Emptied {', '.join(forgotten)}. Run again the commands that made them.\n{summary}"
        return Outcome(summary, counts)


if __name__ == "__main__":
    submit(Maintain)
