"""`bitextlake sql`"""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Metavar, Positional
from bitextlake.base.progress import note

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner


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

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.corpus.corpora import all_corpora, require_lake
        from bitextlake.corpus.unfinished import unfinished_message
        from bitextlake.engine.session import size_session
        from bitextlake.engine.users_sql import users_sql
        from bitextlake.lake.query import run_query, tables_named_in
        from bitextlake.pages.query_results import PRINTERS

        lake = runner.store
        require_lake(lake)
        runner.settle()  # An earlier step of a pipeline may have changed the verdicts.
        for table in tables_named_in(self.query):
            if stale := ["/".join(made.key) for made in lake.state.of_table(table) if made.stale]:
                note(f"{table} is stale, and so has no rows, for {', '.join(stale)}. See `bitextlake status`.")
        for message in filter(None, (unfinished_message(lake.state, corpus) for corpus in all_corpora(lake))):
            note(f"Unfinished: {message}")
        size_session(sum(corpus.lines for corpus in all_corpora(lake)))
        rows = run_query(lake, self.query)
        with users_sql("The query failed"):
            PRINTERS[self.format](rows, sys.stdout)
        return Outcome()


if __name__ == "__main__":
    submit(Sql)
