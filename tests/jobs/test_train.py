import gzip
import shutil
import subprocess
import sys

import pytest

from bitextlake.translation.training import rounds
from bitextlake.translation.training import system as training
from tests.conftest import Workspace
from tests.translation.training import toy

TRAIN = f"train --langs de-en --corpus web --dev dev --system base --epochs 2 {toy.OPTIONS}"
WEB = [*toy.pairs(4000, 0), (toy.pairs(100, 101)[0][0].upper(), "leaked")]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The first run is interrupted after an epoch, and the second at its commit."""
    work, real = Workspace(tmp_path_factory.mktemp("train")), rounds.note
    toy.register_tests(work)
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", WEB))

    def interrupt(message):
        raise OSError(f"stopped at {message}")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rounds, "LEAST_SECONDS", 0)
        patch.setattr(rounds, "note", interrupt)
        assert "stopped at base (de-en): epoch 1" in work.attempt(TRAIN).err
        patch.setattr(rounds, "note", real)
        patch.setattr(training, "folder_of", lambda *_: interrupt("the commit"))
        work.resumed = work.attempt(TRAIN)
    work.registered = work.attempt(TRAIN)
    work.run("evaluate --testset test --langs de-en --system base --beam 1 --precision float32")
    return work


def test_a_stopped_run_resumes_and_is_registered_with_its_data(trained):
    assert "resuming after" in trained.resumed.err
    assert "epoch 1," not in trained.resumed.err.replace("base: epoch 1,", "")
    assert "stopped at the commit" in trained.resumed.err
    assert (trained.registered.code, "dev BLEU" in trained.registered.err) == (0, False)
    [system] = trained.rows("systems")
    seen = trained.rows("training_pairs", "pair_id", "tgt", "src")
    assert seen == [(number, *WEB[number - 1]) for number, *_ in seen]
    assert seen[-1][0] < len(WEB)
    assert (system["pairs"], system["pairs"] + system["test_matches"]) == (len(seen), len(WEB))
    assert (system["direction"], len(system["history"])) == ("de-en", 2)
    assert not list(trained.lake.glob("_bitextlake/unfinished/*"))
    for table in ("systems", "training_pairs"):
        trained.check_table(table)


def test_it_has_learned_and_agrees_with_marians_decoder(trained):
    assert trained.rows("metrics", "score", metric="bleu")[0] > 30
    folder, sources = trained.lake / trained.rows("systems", "folder")[0], [b for _, b in toy.pairs(100, 101)]
    ours = trained.rows("translations", "hypothesis")
    assert sum(a == b for a, b in zip(ours, toy.marian_decodes(folder, sources), strict=True)) >= 99

    shutil.copytree(folder / "marian", trained.folder / "outside")
    trained.run("evaluate --testset test --langs de-en --system ./outside --beam 1 --precision float32")
    assert trained.rows("translations", "hypothesis", system="outside") == ours


def test_a_test_set_from_after_the_training_is_checked_for_overlap(trained):
    first = trained.rows("training_pairs", "tgt", "src")[0]
    trained.run(
        "ingest --langs de-en --corpus late --role test", trained.write("late.tsv", [("a", "b"), first[::-1]] * 2)
    )
    trained.run("evaluate --testset late --system base")
    assert trained.rows("seen_lines", "line", testset="late") == [2, 4]
    trained.run("remove --langs en-de --corpus late --role test")


def test_the_same_pairs_are_not_trained_on_again(trained):
    before = trained.rows("systems")
    trained.run(
        "ingest --langs en-de --corpus other --role test", trained.write("other.tsv", [("Good day", "Guten Tag")])
    )
    assert "skipped" in trained.attempt(TRAIN).err
    assert trained.rows("systems") == before


def test_a_corpus_that_changes_without_changing_the_text_costs_no_training(trained):
    before = trained.rows("systems")
    trained.run("ingest --append --langs en-de --corpus web", trained.write("more.tsv", WEB[-1:]))
    assert "web (changed since)" in trained.run("status")
    # In a process of its own, where no engine has started yet.
    command = [sys.executable, "-m", "bitextlake", *TRAIN.split()]
    assert "skipped" in subprocess.run(command, cwd=trained.folder, capture_output=True, text=True).stderr
    assert "changed since" not in trained.run("status")
    assert (trained.rows("systems"), len(trained.rows("training_pairs"))) == (before, before[0]["pairs"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --langs en-de --dev nothing --system a", "no en-de test set named nothing"),
        ("train --langs en-de --dev dev --system a --marian seed=1", "seed is set by bitextlake"),
        (f"train --langs en-de --dev dev --system a --sample 50 {toy.OPTIONS} --marian no-such=1", "Marian failed: "),
        ("evaluate --testset test --system base", "trained for de-en"),
        ("remove --langs en-de --corpus web", "the system base. Give --cascade"),
    ],
)
def test_refusals(trained, command, message):
    assert message in trained.refusal(command)


def test_removing_a_system_frees_its_files(trained):
    assert toy.models_freed(trained, 0) == 0
    assert "base" in trained.run("status")
    trained.run("remove --langs de-en --system base")
    assert not trained.rows("training_pairs")
    assert set(trained.rows("metrics", "system")) == {"outside"}
    assert (toy.models_freed(trained, 1), toy.models_freed(trained, 0)) == (0, 1)


@pytest.mark.slow
def test_tiny_reaches_bleu_26_on_multi30k(work, data):
    for name, stem, role in (("dev", "val", "test"), ("test", "test_2016_flickr", "test"), ("m", "train", "train")):
        files = [data / f"multi30k/{stem}.{code}.gz" for code in ("en", "de")]
        work.run(f"ingest --langs en-de --corpus {name} --role {role} --src", files[0], "--tgt", files[1])
    work.run("train --langs en-de --dev dev --system base --preset tiny")
    work.run("evaluate --testset test --system base")
    assert work.rows("metrics", "score", metric="bleu")[0] >= 26
    work.run("evaluate --testset test --system base --beam 1 --precision float32")
    sources = gzip.decompress((data / "multi30k/test_2016_flickr.en.gz").read_bytes()).decode().splitlines()
    theirs = toy.marian_decodes(work.lake / work.rows("systems", "folder")[0], sources)
    assert sum(a == b for a, b in zip(work.rows("translations", "hypothesis"), theirs, strict=True)) >= 990
