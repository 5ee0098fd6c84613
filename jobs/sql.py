"""`bitextlake sql`"""

import sys
from typing import Annotated, Literal

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Metavar, Positional
from bitextlake.base.progress import note
from bitextlake.corpus.corpora import all_corpora, require_lake
from bitextlake.corpus.unfinished import unfinished_message
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake import Runner
from bitextlake.lake.query import note_stale_slices, run_query
from bitextlake.pages.advice import together
from bitextlake.pages.query_results import PRINTERS


class Sql(Job):
    """Run a read-only Spark SQL query over the lake's tables, by name.

    table shows the first 1,000 rows. csv is for spreadsheets: text that would be
    taken for a formula gets an apostrophe in front. jsonl is exact.
    """

    name = "sql"

    query: Annotated[str, Positional, Metavar("QUERY")] = Field(description="One SELECT query.")
    format: Literal["table", "csv", "jsonl"] = Field("table", description="How to print the rows.")

    def uses_delta_spark(self) -> bool:
        return True

    def run(self, runner: Runner) -> Outcome:
        lake = runner.reader
        require_lake(lake)
        note_stale_slices(lake, self.query)
        corpora = all_corpora(lake)
        for message in together(lake, ((corpus, unfinished_message(lake.state, corpus)) for corpus in corpora)):
            note(f"Unfinished: {message}")
        lake.resize(sum(corpus.lines for corpus in corpora))
        rows = run_query(lake, self.query)
        with users_sql("The query failed"):
            PRINTERS[self.format](rows, sys.stdout)
        return Outcome()


if __name__ == "__main__":
    submit(Sql)
