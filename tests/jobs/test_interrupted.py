"""Runs that stop among their steps, and landing folders whose files change."""

import gzip
import json
import re
import shlex
import shutil

import pytest

from bitextlake.app.discovery import jobs
from bitextlake.base.errors import UserError
from bitextlake.corpus.unfinished import Underway
from bitextlake.curation.export.writing import WriteExport
from bitextlake.engine.storage.locate import locate
from tests.conftest import Workspace
from tests.faults.driver import at_each_moment
from tests.lake.slices import as_format_1
from tests.samples import PAIRS

CURATE = "curate web.tsv --langs en-de --no-fuzzy --out clean.{lang}"
EXPORT = "export --langs en-de --out out.tsv"


def stop(patch, owner, name, error=KeyboardInterrupt):
    def stopped(*_, **__):
        raise error

    patch.setattr(owner, name, stopped)


def commands_in(message):
    return [shlex.split(command)[1:-2] for command in re.findall("`(.*?)`", message)]


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """After Ctrl-C in the dedup of a `curate`."""
    work = Workspace(tmp_path_factory.mktemp("stopped"))
    work.write("web.tsv", [*PAIRS, PAIRS[0]])
    for name, pair in {"d": ("Good night.", "Gute Nacht."), "t": ("See you soon.", "Bis bald.")}.items():
        work.run(f"ingest --langs en-de --role test --corpus {name}", work.write(f"{name}.tsv", [pair]))
    with pytest.MonkeyPatch.context() as patch:
        stop(patch, jobs()["dedup"], "run")
        result = work.attempt(CURATE)
    assert (result.code, "Traceback" in result.err) == (130, False)
    return work


@pytest.mark.parametrize(
    "command",
    [
        EXPORT,
        "train --langs en-de --kind phrase --system s --dev d",
        "train --langs en-de --kind phrase --system s --dev d --pairs released",
        "experiment --langs en-de --corpus web --kind phrase --experiment e --dev d --testset t",
        "audit sample",
        "lexicon --langs en-de",
        "bucket --scorer publisher",
    ],
)
def test_consumers_refuse_it(stopped, command):
    message = stopped.refusal(command)
    assert "has not finished with web (en-de)" in message
    assert commands_in(message) == [
        ["curate", "web.tsv", "--langs", "en-de", "--no-fuzzy", "--out", "clean.{lang}"],
        ["dedup", "--langs", "en-de", "--corpus", "web", "--no-fuzzy"],
    ]


def test_status_report_and_why_show_it(stopped):
    assert re.search(r"current +unfinished(.|\n)*Unfinished: `bitextlake curate", stopped.run("status"))
    stopped.run("report --out r.html")
    assert "has not finished with web (en-de)" in (stopped.folder / "r.html").read_text()
    assert "unfinished: run `bitextlake dedup" in stopped.run("why web.tsv:4")


def test_a_command_that_lists_many_files_is_neither_stored_nor_said_in_full_for_each(work, monkeypatch):
    files = [work.write(f"{'long' * 40}/c{number:02d}.tsv", PAIRS) for number in range(12)]
    stop(monkeypatch, jobs()["check"], "run")
    assert work.attempt("curate --langs en-de --corpus-per-file", *files).code == 130
    commands = [marks.command for marks in work.reader().state.unfinished.values()]
    assert len(commands) == len(files)
    assert not any(str(files[-1]) in command for command in commands)
    [said] = re.findall("Unfinished: .*", work.attempt("sql", "SELECT 1").err)
    assert "…` has not finished with c00, c01, c02 and 9 more (en-de)." in said


def test_the_missing_step_finishes_it_and_its_export_survives_a_move(stopped, tmp_path):
    work = Workspace(shutil.copytree(stopped.folder, tmp_path / "copy"))
    work.run("dedup --no-fuzzy")
    work.run("export --langs en-de --out clean.{lang}")
    assert len(work.lines("clean.en")) == 3

    # A lake of the first release has no record of its outputs, and a copy changes every stamp.
    as_format_1(locate(str(work.lake)))
    moved = Workspace(shutil.copytree(work.folder, tmp_path / "elsewhere" / "project"))
    shutil.rmtree(work.folder)
    assert "is an input" in moved.refusal("export --langs en-de --out web.tsv")
    moved.run("export --langs en-de --out clean.{lang} --sample 2")
    assert (len(moved.lines("clean.en")), moved.run("status").count("clean.{lang}")) == (2, 1)


def test_after_a_kill_at_any_moment_no_duplicate_is_exported_and_curate_can_run_again(tmp_path, monkeypatch):
    """A copy of the folder, made after a write, is what a kill would leave then."""
    work, copies = Workspace(tmp_path / "live"), []
    work.write("web.tsv", [*PAIRS, PAIRS[0]])
    with monkeypatch.context() as patch:
        at_each_moment(lambda: copies.append(shutil.copytree(work.folder, tmp_path / str(len(copies)))), patch.setattr)
        work.run(CURATE)
    # Stopping where the export would begin to write keeps this quick.
    stop(monkeypatch, WriteExport, "compute", UserError("It would be written."))
    seen = []
    for killed in map(Workspace, copies):
        message = killed.refusal("export --langs en-de --out clean.{lang}")
        seen.append(re.search("no lake|holds no corpus|has not finished|would be written", message)[0])
        if seen[-1] == "would be written":
            assert killed.rows("verdicts", "kept") == [True, True, True, False]
    assert {"has not finished", "would be written"} <= set(seen)


def test_a_scheduler_runs_the_steps_one_by_one(work, monkeypatch):
    work.write("web.tsv", [*PAIRS, PAIRS[0]])
    steps = [
        {"ingest": {"files": "web.tsv", "langs": "en-de", "corpus_per_file": True}},
        {"export": {"langs": "en-de", "out": "raw.tsv"}},
        {"dedup": {"fuzzy": False}},
    ]
    work.write("p.yaml", json.dumps({"steps": steps}))
    with monkeypatch.context() as patch:  # Nothing runs after the commit of the pairs, as after a kill.
        stop(patch, Underway, "after_job")
        assert work.attempt("run p.yaml --step 1").code == 130
    assert commands_in(work.refusal(EXPORT))[0] == ["run", "p.yaml"]
    work.run("run p.yaml --step 2")
    assert len(work.lines("raw.tsv")) == 4
    assert "has not finished" in work.refusal(EXPORT)
    work.run("run p.yaml --step 3")
    assert "Unfinished" not in work.run("status")

    work.run("run p.yaml --step 1")  # Nothing is new, so nothing is owed.
    assert "Unfinished" not in work.run("status")
    work.write("p.yaml", json.dumps({"steps": [{"dedup": {"near": False}}]}))
    stop(monkeypatch, jobs()["dedup"], "run", OSError("The disk is full."))
    assert work.attempt("run p.yaml").code == 1
    assert "--no-near" in work.refusal(EXPORT)
    work.run("remove --langs en-de --corpus web")
    assert json.loads((work.lake / "_bitextlake/state.json").read_text())["unfinished"] == {}


def test_a_landing_folder_keeps_the_pairs_of_a_file_that_is_replaced(work):
    def sync(**files):
        for name, words in files.items():
            work.write(
                f"in/{name}.tsv.gz", gzip.compress("".join(f"{w}\t{w}\n" for w in words.split()).encode(), mtime=0)
            )
        work.run("ingest in --langs en-de --corpus web --sync")
        return [f"{file.replace('.tsv.gz', '')} {src}" for file, src in work.rows("pairs", "file", "src")]

    sync(a="one")
    assert sync(a="one two") == ["a one", "a two"]
    assert sync(a="three") == ["a one", "a two", "a#2 three"]
    assert "changed since" not in work.run("status")
    assert sync(a="one two") == ["a one", "a two", "a#2 three"]
    assert sync(a="four", old="one two") == ["a one", "a two", "a#2 three", "a#3 four"]
