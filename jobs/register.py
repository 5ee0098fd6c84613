"""`bitextlake register`"""

from typing import Annotated

from pydantic import Field, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Metavar
from bitextlake.corpus.corpora import require_lake
from bitextlake.lake import Runner
from bitextlake.lake.catalog import register


class Register(Job):
    """Name the lake's tables in Spark's catalog, for spark-sql and other SQL clients.

    The catalog is the Hive metastore of Spark's configuration or, without one,
    metastore_db in the working directory. Dropping a name leaves its data.
    """

    name = "register"

    database: Annotated[str, Metavar("NAME")] = Field("bitextlake", description="The database to hold the names.")

    @field_validator("database")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not (name.isascii() and name.isidentifier() and len(name) <= 128):
            raise ValueError(f"{name!r} cannot name a database. Use letters, digits and _, starting with a letter")
        return name

    def spark_settings(self) -> dict[str, str]:
        return {"spark.sql.catalogImplementation": "hive"}  # As spark-sql does.

    def uses_delta_spark(self) -> bool:
        return True

    def run(self, runner: Runner) -> Outcome:
        require_lake(runner.lake)
        names = register(runner, self.database)
        return Outcome(f"The database {self.database} has the tables {', '.join(names)}.")


if __name__ == "__main__":
    submit(Register)
