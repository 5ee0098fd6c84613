"""The lake's tables as external tables of the session's catalog."""

from bitextlake.base.errors import UserError
from bitextlake.base.schema import schemas
from bitextlake.engine.session import session
from bitextlake.engine.storage.locate import locate
from bitextlake.lake.runner import Runner


def register(runner: Runner, database: str) -> list[str]:
    """Tables that no job has written yet are made empty, so that once is enough. Returns the names."""
    spark, root = session(), runner.lake.root
    if spark.conf.get("spark.sql.catalogImplementation") != "hive":
        raise UserError("This session's catalog ends with it. Set spark.sql.catalogImplementation to hive.")
    spark.sql(f"CREATE DATABASE IF NOT EXISTS `{database}`")
    taken = {row.tableName for row in spark.sql(f"SHOW TABLES IN `{database}`").collect() if not row.isTemporary}
    for name in sorted(taken & set(schemas())):
        facts = spark.sql(f"DESCRIBE TABLE EXTENDED `{database}`.`{name}`").collect()
        if [locate(row.data_type) for row in facts if row.col_name == "Location"] != [root / name]:
            raise UserError(f"{database}.{name} exists, and is not this lake's. Drop it, or choose another --database.")
    runner.create_tables()
    for name in schemas():
        uri = (root / name).uri.replace("\\", "\\\\").replace("'", "\\'")
        if name not in taken:
            spark.sql(f"CREATE TABLE `{database}`.`{name}` USING DELTA LOCATION '{uri}'")
    return list(schemas())
