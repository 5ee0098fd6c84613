"""A lake from before the fixes opens whole, and says what changes when its text is repaired.

format-3.tar.xz is the folder in which the last release of that format ran `COMMANDS`, on made-up Romanian with the
legacy letters ş and ţ. The test set has the first pair's source in the standard letters, which that release exported.
"""

import pytest

from bitextlake.engine.storage.locate import locate
from tests.lake.slices import fingerprints, stored, unpacked
from tests.samples import unlike_pairs

COMMANDS = {
    "test": "ingest test.tsv --langs ro-sv --corpus news --role test",
    "curate": "curate web.tsv --langs ro-sv --corpus web --skip wrong_language,misaligned --no-fuzzy",
    "score": "score --scorer theirs --file scores.txt",
    "audit": "audit import labels.tsv --langs ro-sv --corpus web --scheme paper --label-col 3 --annotator model",
    "export": "export --langs ro-sv --test 10 --out out/{split}.tsv",
}
MOVED = "may hold pairs that were in train"


@pytest.fixture
def old(tmp_path):
    return unpacked("format-3.tar.xz", tmp_path)


def said(work, command):
    result = work.attempt(command)
    assert result.code == 0, result.err
    return result.err


def test_a_read_only_one_is_read_as_if_migrated(old, make_read_only):
    make_read_only()
    unread = stored(root := locate(str(old.lake)))
    status = old.run("status")
    assert not [word for word in ("stale", "damaged", "not finished") if word in status.lower()], status
    assert "un cuţit" in old.run("why web.tsv:1")
    old.run("export --langs ro-sv --out again.tsv")
    assert sorted(old.lines("again.tsv")) == sorted(old.lines("web.tsv")[1:])
    assert stored(root) == unread


def test_repairing_it_loses_nothing_unannounced(old):
    def sources(split):
        return {line.split("\t")[0].translate(str.maketrans("şţŞ", "șțȘ")) for line in old.lines(f"out/{split}.tsv")}

    trained_on, before = sources("train"), fingerprints(old)
    old.run(COMMANDS["test"])
    assert fingerprints(old)["testsets/ro-sv/news"] == before["testsets/ro-sv/news"]
    assert "`theirs` of web (ro-sv) is a score that was imported for the earlier" in said(old, COMMANDS["curate"])
    assert not [text for text in old.rows("pairs", "src") if "ţ" in text]

    assert MOVED in said(old, COMMANDS["export"])
    assert sources("test") & trained_on
    assert "Vecinul nostru a pierdut un cuțit." not in sources("train") | sources("test")

    old.run(COMMANDS["score"])
    every_label = "at least labelled precision pairs ---------- ---------- ------------------ ------- 0 20 80.0%"
    assert every_label in " ".join(old.run("audit results --scorer theirs").split())

    # Neither another corpus, nor a change that leaves the split as it is, moves a pair out of train.
    old.run(COMMANDS["curate"], "--rules=none=false")
    assert MOVED not in said(old, COMMANDS["export"])
    tested_on = sources("test")
    old.run("ingest --langs ro-sv --corpus more", old.write("more.tsv", unlike_pairs(100)))
    assert MOVED not in said(old, COMMANDS["export"])
    assert sources("test") != tested_on


def test_appending_says_that_the_old_lines_are_not_repaired(old):
    old.write("more.tsv", [("Şoferul aşteaptă.", "Föraren väntar.")])
    assert "web.tsv stays as an earlier version read it" in said(
        old, "ingest more.tsv --append --langs ro-sv --corpus web"
    )
    assert "un cuţit" in old.run("why web.tsv:1")
    assert "earlier version, so it is read again" in said(old, "ingest web.tsv --langs ro-sv --corpus web")
    assert [text for text in old.rows("pairs", "src") if {*"şţŞ"} & {*text}] == []
    assert len(old.rows("pairs")) == 61
