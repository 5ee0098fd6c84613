"""`bitextlake maintain`"""

from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner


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

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.schema import schemas
        from bitextlake.corpus.corpora import require_lake
        from bitextlake.lake.damage import refuse
        from bitextlake.lake.resume import remove_old_rounds
        from bitextlake.lake.scratch import remove_old_scratch
        from bitextlake.lake.upkeep import delete_unused_files, merge_small_files, shorten_log
        from bitextlake.translation.systems import remove_old_models

        lake = runner.store
        require_lake(lake)
        forgotten = lake.forget_damaged() if self.forget_damaged else []
        refuse(lake.find_damage())  # A restore may need the old files.
        merged = deleted = 0
        for name in (name for name in schemas() if lake.log(name).exists()):
            merged += merge_small_files(lake, name)
            deleted += delete_unused_files(lake, name, self.retain_hours)
            shorten_log(lake, name)
        removers = (remove_old_scratch, remove_old_rounds, remove_old_models)
        left = sum(remove(lake, self.retain_hours * 3600) for remove in removers)
        summary = f"Merged {merged:,} small files, and deleted what has been unused for {self.retain_hours:,} hours."
        if forgotten:
            summary = f"Emptied {', '.join(forgotten)}. Run again the commands that made them.\n{summary}"
        return Outcome(summary, {"merged_files": merged, "deleted_files": deleted, "scratch_folders": left})


if __name__ == "__main__":
    submit(Maintain)
