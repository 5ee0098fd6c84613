"""A lake of format 2 opens whole, and keeps its pairs and scores.

format-2.tar.xz is the folder in which the last release of that format ran `COMMANDS`, on text from tests/invented.py.
"""

import json
import shutil

import pytest

from bitextlake.base.schema import FORMAT
from bitextlake.corpus.tables import SCORES
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeView
from tests.lake.slices import fingerprints, opened, stored, unpacked

COMMANDS = [
    "ingest test.tsv --langs av-cr --corpus news --role test",
    "curate web.tsv --langs av-cr --corpus web --max-length-ratio 2",
    "lexicon --langs av-cr --dic dict",
    "score --langs av-cr --scorer lexacc",
    "overlap --langs av-cr",
    "export --langs av-cr --out out/best.{lang} --scorer lexacc --top 50",
    "audit sample --langs av-cr --size 10",
    "audit export --out sheets",
]


@pytest.fixture
def old(tmp_path):
    return unpacked("format-2.tar.xz", tmp_path)


def test_a_read_only_one_is_read_as_if_migrated(old, make_read_only):
    make_read_only()
    unread = stored(root := locate(str(old.lake)))
    status = old.run("status")
    assert not [word for word in ("stale", "damaged", "not finished") if word in status.lower()], status
    for table in old.versions():
        assert old.run("sql --format csv", f"SELECT count(*) n FROM {table}") == f"n\n{len(old.rows(table))}\n"
    old.run("export --langs av-cr --out again.{lang} --scorer lexacc --top 50")
    assert old.lines("again.cr") == old.lines("out/best.cr")
    assert stored(root) == unread


def test_the_same_commands_keep_its_pairs_and_scores(old):
    """The fixes and rules have changed since, so its files are read and checked again, but only once."""

    def jobs_done():
        runs = len(old.rows("runs"))
        for command in COMMANDS:
            # The made-up text is in Latin letters, and Avaric is not.
            old.run(command + " --skip wrong_script" * command.startswith("curate"))
        return {job for job, outcome in old.rows("runs", "job", "outcome")[runs:] if outcome != "skipped"}

    before = fingerprints(old)
    assert jobs_done() == {"ingest", "check", "dedup", "export", "report"}
    after = fingerprints(old)
    changed = {name.partition("/")[0] for name in before if after.get(name) != before[name]}
    assert changed <= {"checks", "failures", "duplicates", "verdicts", "corpus_stats", "exclusions"}
    assert (old.lake / "_bitextlake/state.json").read_text("utf-8").startswith(f'{{"format":{FORMAT},')
    assert jobs_done() <= {"report"}


def test_its_scorers_belong_to_check(old):
    path = old.lake / "_bitextlake/state.json"
    state = json.loads(path.read_bytes())
    state["settings"] = {
        "pairs/av-cr/web": {"curate": {"scorer": "lexacc", "min_score": 0.2}, "check": {"skip": ["a"]}}
    }
    shutil.rmtree(path.with_suffix(""))
    path.write_text(json.dumps(state))
    lake = opened(locate(str(old.lake)))
    assert lake.state.settings["pairs/av-cr/web"] == {"check": {"scorer": "lexacc", "min_score": 0.2, "skip": ["a"]}}
    assert [scores.facts.judges_alignment for scores in LakeView(lake).all(SCORES)] == [True]


def test_it_still_knows_which_sheets_went_out(old):
    assert "was handed out" in old.refusal("audit sample --langs av-cr --size 12")
    next(old.folder.glob("sheets/*.xlsx")).write_bytes(b"someone's labels")
    assert "may hold someone's work" in old.refusal("audit export --out sheets")
