import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from bitextlake.errors import UserError
from bitextlake.lake import direct, mapping
from bitextlake.lake.schema import schemas
from tests.conftest import Workspace
from tests.samples import PAIRS


def test_workers_write_the_tables_that_spark_writes(work, monkeypatch):
    work.write("web.tsv", [*((src, f" {tgt}", "a remark") for src, tgt in PAIRS), ("no target", "", "")])
    through_spark = Workspace(work.folder, "other")
    for each in (work, through_spark):
        monkeypatch.setattr(mapping, "is_mounted", lambda lake, each=each: each is work)
        each.run("ingest web.tsv --langs de-en --src-col 2 --tgt-col 1 --corpus größer+1.0")
        each.run("check")
    for table in ("pairs", "rejects", "checks"):
        assert work.rows(table) == through_spark.rows(table) != []
        ours, theirs = (pa.table(DeltaTable(each.lake / table).get_add_actions()) for each in (work, through_spark))
        assert ours["path"][0].as_py().rpartition("/")[0] == theirs["path"][0].as_py().rpartition("/")[0]
        if table != "rejects":
            facts = ["num_records", "min", "max", "partition"]
            assert ours.select(facts).to_pylist() == theirs.select(facts).to_pylist()
    writers = [
        pq.read_metadata(next(each.lake.glob("pairs/*/*/*.parquet"))).created_by for each in (work, through_spark)
    ]
    assert [writer.split(" ")[0] for writer in writers] == ["parquet-cpp-arrow", "parquet-mr"]


@pytest.mark.parametrize("cores", [1, 2, 7, 100])
def test_tasks_cover_every_row_once_and_are_about_equal(tmp_path, monkeypatch, cores):
    monkeypatch.setattr(direct, "TASK_BYTES", (10_000, 100_000))
    chance, files, total = random.Random(cores), [], 0
    for number in range(9):
        rows = chance.choice([1, 300, 20_000])
        files.append(direct.Piece(str(tmp_path / f"{number}.parquet")))
        pq.write_table(pa.table({"n": range(total, total + rows)}), files[-1].path, row_group_size=100)
        total += rows
    tasks = direct._tasks(files, cores)
    read = [[n for piece in task for batch in piece.batches(["n"]) for n in batch["n"].to_pylist()] for task in tasks]
    assert [n for task in read for n in task] == list(range(total))
    assert len(tasks) >= min(cores, 10)
    assert max(map(len, read)) < 1.5 * total / len(tasks)


def test_executors_that_cannot_see_the_lake_say_so(spark, tmp_path):
    piece = direct.Piece(str(tmp_path / "a.parquet"))
    pq.write_table(pa.table({"n": [1]}), piece.path)
    with pytest.raises(UserError, match="An executor cannot see"):
        direct.stage_directly([piece], ["n"], iter, schemas()["pairs"], str(tmp_path / "elsewhere"))
