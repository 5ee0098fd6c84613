import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bitextlake.base.errors import ConflictError
from bitextlake.curation.export import in_place
from bitextlake.engine import pieces
from bitextlake.engine.storage.locate import locate
from tests.samples import PAIRS


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Two corpora of two files each, whose pairs have the odd ids up to 200."""
    monkeypatch.setattr(pieces, "_BATCH_ROWS", 7)
    found = []
    for number in range(4):
        base, ids = number // 2 * 100, range(50 * number + 1, 50 * number + 50, 2)
        columns = {"pair_id": [n - base for n in ids], "src": [f"s{n}" for n in ids], "tgt": [f"t{n}" for n in ids]}
        pq.write_table(pa.table(columns), tmp_path / str(number))
        piece = pieces.Piece(locate(str(tmp_path / str(number))), (tmp_path / str(number)).stat().st_size)
        found.append(in_place.PairFile(piece, number // 2, base))
    return found


def rows(files, ids, size=5):
    batches = in_place.chosen_rows(files, iter(pa.table({"id": ids}).to_batches(size)), ["tgt", "src"])
    return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]


@pytest.mark.parametrize("count", [1, 10, 90, 100])
@pytest.mark.parametrize("size", [1, 7, 1000])
def test_just_the_chosen_rows_come_in_order(files, count, size):
    ids = sorted(random.Random(count).sample(range(1, 200, 2), count))
    assert rows(files, ids, size) == [(f"t{n}", f"s{n}", n // 100) for n in ids]


@pytest.mark.parametrize("ids", [[1, 2], [1, 201]])
def test_an_id_that_the_files_lack_is_never_passed_over(files, ids):
    with pytest.raises(ConflictError):
        rows(files, ids)


def test_files_that_are_out_of_order_are_sorted_by_spark(work):
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", PAIRS))
    [file] = work.lake.glob("pairs/*/*/*.parquet")
    # As a merge of files may leave it. Spark finds the footer by the size that the log has, so that must stay.
    size, table = file.stat().st_size, pq.read_table(file, partitioning=None).take([2, 0, 1])
    for padding in range(size):
        options = {"write_statistics": False, "store_schema": False, "use_dictionary": False}
        with pq.ParquetWriter(file, table.schema, **options) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({"padding": " " * padding})
        if file.stat().st_size == size:
            break
    work.run("export --langs en-de --out out.tsv")
    assert work.lines("out.tsv") == ["\t".join(pair) for pair in PAIRS]
