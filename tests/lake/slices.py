"""Commits of small slices, which need no engine."""

import json
import tarfile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from bitextlake.engine.storage.locate import locate
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord
from tests.conftest import Workspace

COLUMNS = {"failures": {"reasons": []}, "duplicates": {"kept_id": 0, "kind": "exact", "similarity": 1.0}}


def opened(root, **options):
    lake = Lake(root, **options)
    lake.refresh()
    return lake


def staged(lake, corpus, *ids):
    """Changes that give the corpus those rows in two tables, with a file for each row."""
    key, changes = ("en-de", corpus), []
    for table, more in COLUMNS.items():
        rows = [{"lang_pair": "en-de", "corpus": corpus, "pair_id": number, **more} for number in ids]
        files = [file for row in rows for file in lake.stage_rows(table, [row])]
        changes.append(Change(table, [SliceRecord(table=table, key=key, fingerprint=str(ids))], files))
    return changes


def put(root, corpus, *ids):
    lake = opened(root)
    lake.commit(staged(lake, corpus, *ids))
    return lake


def delta(root, table="failures"):
    """As another program opens it."""
    return DeltaTable((root / table).delta_uri, storage_options=(root / table).delta_options())


def contents(root):
    """The ids of each corpus, on which the state and both tables must agree."""
    lake, found = opened(root), []
    for table in COLUMNS:
        ids = {}
        for file in lake.log(table).files():
            rows = pq.read_table(pa.BufferReader(lake.log(table).location(file).read_bytes()))
            ids[file.key[1]] = sorted([*ids.get(file.key[1], []), *rows["pair_id"].to_pylist()])
        assert {made.key[1]: made.fingerprint for made in lake.state.members(f"{table}/")} == {
            corpus: str(tuple(numbers)) for corpus, numbers in ids.items()
        }
        found.append(ids)
    assert found[0] == found[1]
    return found[0]


def stored(root):
    return {file.path: file.stat().stamp for file, _ in root.files()}


def unpacked(archive, folder):
    with tarfile.open(Path(__file__).with_name(archive)) as files:
        files.extractall(folder, filter="data")
    return Workspace(folder)


def fingerprints(work):
    return {name: record.fingerprint for name, record in opened(locate(str(work.lake))).state.slices.items()}


def as_format_1(root, journal=()):
    """Leaves the state and the logs as the first release wrote them: no generations, numbers or escaped letters."""
    state = json.loads((root / "_bitextlake/state.json").read_bytes())
    (root / "_bitextlake").delete()
    commits = []
    for change in journal:
        state["slices"] |= {made.name: made.model_dump() for made in change.slices}
        actions = [{"add": {"path": file.path, "size": file.size}} for file in change.files]
        files = [{"key": change.slices[0].key, "action": json.dumps(action)} for action in actions]
        commits.append({"table": change.table, "keys": [made.key for made in change.slices], "files": files})
    old = {"format": 1, "slices": state["slices"], "vacuums": 3, "journal": commits}
    (root / "_bitextlake/state.json").write_bytes(json.dumps(old).encode())
    for file in (file for file, _ in root.files() if file.parent.name == "_delta_log"):
        lines = [line for line in file.read_bytes().decode().splitlines() if not line.startswith('{"txn"')]
        file.write_bytes(unquote("\n".join(lines)).encode())
