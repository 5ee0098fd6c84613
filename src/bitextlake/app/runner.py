"""Runs the jobs of one command against a lake, and records them in `runs`."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any

from bitextlake.app.job import Job, Outcome
from bitextlake.app.position import running
from bitextlake.app.records import Records
from bitextlake.app.sizing import size_in_pairs
from bitextlake.base.errors import ConflictError, NothingToWriteError
from bitextlake.base.keys import Key
from bitextlake.base.progress import note, working
from bitextlake.corpus.corpora import Corpus, all_corpora
from bitextlake.corpus.policy import CorpusPolicy, corpora_among
from bitextlake.corpus.verdicts import RenewVerdicts
from bitextlake.engine.session import Needs, cancel_tasks, expect, expect_size, has_started, task_progress
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import runner as lake_runner
from bitextlake.lake.lake import Change

ATTEMPTS = 5


def execute(job: Job, history: list[dict[str, Any]]) -> Outcome:
    """Runs a job as a whole command: checked first, and with verdicts and `runs` up to date at the end.

    `history` gets the row of `runs` for each job, also if one fails.
    """
    runner = Runner(job, history)
    runner.store.refresh()
    expect(Needs(job.engine, job.spark_settings(), job.uses_delta_spark()))
    with running(job):
        job.preflight(runner.store)
    try:
        outcome = runner.run(job)
        runner.despite_conflicts(runner.settle)
    except KeyboardInterrupt:
        cancel_tasks()
        raise
    except Exception as error:
        if has_started():
            try:
                runner.settle()
                runner.record()
            except Exception as later:
                error.add_note(f"Recording the failed run failed too: {later!r}")
        raise
    runner.despite_conflicts(runner.record)
    return outcome


class Runner(lake_runner.Runner):  # TRANSITION: jobs get the lake's runner, and this one only drives them
    def __init__(self, job: Job, history: list[dict[str, Any]]) -> None:
        super().__init__(locate(job.lake_uri()), CorpusPolicy(), job.admits_damage)
        lake = self.store
        lake.runner = self
        self.run_id = uuid.uuid4().hex
        self._touched: set[Key] = set()
        self._history, self._recorded = history, 0
        self._records = Records(lake)

    def run(self, job: Job) -> Outcome:
        """Runs one job, again from the start if another run changed its inputs meanwhile."""
        started = datetime.now(UTC)
        self.store.written, self.store.versions = {}, {}
        try:
            with running(job):
                outcome = self._attempt(job)
                self._records.after_job(self._touched_keys())
        except Exception as error:
            self._log(job, started, "failed", {}, str(error).partition("\n")[0] or repr(error))
            raise
        self._log(job, started, "skipped" if outcome.skipped else "done", outcome.counts)
        if outcome.skipped:
            note(f"{job.name}: nothing has changed, so it was skipped.")
        lines = []
        with running(job):
            for follow_up in job.follow_ups(self.lake):
                try:
                    lines.append(job.describe_follow_up(follow_up, self.run(follow_up)))
                except NothingToWriteError as nothing:
                    lines.append(job.describe_follow_up(follow_up, nothing))
        return replace(outcome, summary="\n\n".join(filter(None, [outcome.summary, "\n".join(lines)])))

    def touch(self, keys: Sequence[Key]) -> None:
        """Notes corpora whose verdicts and sizes the command must leave up to date."""
        self._touched.update(keys)

    def _touched_keys(self) -> set[Key]:
        return self._touched | {corpus.key for corpus in corpora_among(self.lake, self.planned)}

    def settle(self, corpora: Sequence[Corpus] | None = None) -> None:
        """Brings the verdicts and sizes of those corpora, or of all that were touched, up to date."""
        if corpora is None:
            touched = self._touched_keys()
            corpora = [corpus for corpus in all_corpora(self.store) if corpus.key in touched]
        with working("verdicts", task_progress):
            self.make(RenewVerdicts(corpora))

    def record(self) -> None:
        """Appends the jobs so far to `runs`, unless the lake is read-only."""
        if (rows := self._history[self._recorded :]) and self.store.exists() and self.store.is_writable:
            files = self.store.stage_rows("runs", rows)
            self.store.commit([Change("runs", [], files)])
            self._recorded += len(rows)

    def despite_conflicts(self, action: Callable[[], None]) -> None:
        """Does what follows the jobs, again on the latest state if another run came in between."""
        for _ in range(ATTEMPTS - 1):
            with suppress(ConflictError):
                return action()
            self.store.refresh()
        return action()

    def _attempt(self, job: Job) -> Outcome:
        attempt = 1
        while True:
            self.store.refresh()
            self._records.before_job(job)
            expect_size(partial(size_in_pairs, job, self.store))
            try:
                with working(job.name, task_progress) if job.shows_progress else nullcontext():
                    return job.run(self)
            except ConflictError as conflict:
                if attempt == ATTEMPTS:
                    raise
                note(f"{job.name}: {conflict} Starting again.")
                attempt += 1

    def _log(self, job: Job, started: datetime, outcome: str, counts: dict[str, int], error: str | None = None) -> None:
        if job.writes or job.recorded:
            self._history.append(
                {
                    "run_id": self.run_id,
                    "job": job.name,
                    "options": job.model_dump_json(),
                    # Sorted, since systems that train side by side finish in any order.
                    "fingerprints": dict(sorted(self.store.written.items())),
                    "table_versions": dict(sorted(self.store.versions.items())),
                    "counts": counts,
                    "started_at": started,
                    "finished_at": datetime.now(UTC),
                    "outcome": outcome,
                    "error": error,
                    "version": version("bitextlake"),
                }
            )
