import pytest

from bitextlake.translation.experiments.designs import Designs
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.training import neural
from tests.conftest import Workspace
from tests.translation.training import toy

EXPERIMENT = f"experiment --langs en-de --dev dev --testset test --epochs 1 --metric chrf --beam 1 {toy.OPTIONS}"
CLEAN = toy.pairs(3000, 0)
ODD = [("He said “no”…", "Er sagte „nein“."), ("he said no", "er sagte nein"), ("R&amp;D", "F&amp;E")]
NOISY = [
    *ODD,
    *((source, target) for (source, _), (_, target) in zip(toy.pairs(4000, 1), toy.pairs(4000, 2), strict=True)),
]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("experiment"))
    toy.register_tests(work)
    work.write("in/clean.tsv", CLEAN)
    work.write("in/noisy.tsv", NOISY)
    work.run("ingest in --langs en-de --corpus-per-file")
    real = neural.train_in_rounds

    def fail_the_first(name, *arguments):
        if "noisy/full" in name:
            raise OSError("no room")
        return real(name, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neural, "train_in_rounds", fail_the_first)
        work.failed = work.attempt(EXPERIMENT).err, sorted(work.rows("systems", "system"))
    work.table = work.run(EXPERIMENT)
    return work


def test_if_one_system_fails_the_others_are_still_registered(work):
    error, systems = work.failed
    assert "no room" in error
    assert systems == ["compare/clean/full", "compare/noisy/equal"]


def test_the_papers_table(work):
    cells = {(row["section"], row["label"]): row for row in work.rows("experiments")}
    clean, noisy = (cells["Full size", name] for name in ("clean", "noisy"))
    same, subset = (cells["Equal in size to clean", name] for name in ("clean", "noisy"))
    assert same["systems"] == clean["systems"]
    assert noisy["pairs"] > subset["pairs"] == clean["pairs"]
    assert subset["score"] == work.rows("metrics", "score", system="compare/noisy/equal")[0]
    assert (
        subset["difference_low"]
        < subset["difference"]
        == subset["score"] - clean["score"]
        < subset["difference_high"]
        < 0
    )
    assert (subset["p_value"] < 0.01, clean["p_value"]) == (True, None)
    assert f"{subset['difference']:+.1f} [" in work.table
    assert "Training pairs: as released." in work.table
    work.check_table("experiments")
    work.run("report --out report.html")
    assert "compare: chrF on test" in (work.folder / "report.html").read_text()


def test_corpora_are_taken_as_released(work):
    full, subset = (
        work.rows("training_pairs", "pair_id", "src", system=f"compare/noisy/{size}") for size in ("full", "equal")
    )
    assert full[:2] == [(1, 'He said "no"...'), (3, "R&amp;D")]
    assert set(subset) < set(full)
    assert subset[-1][0] > 3900


def test_cells_that_are_done_are_skipped_and_seeds_are_added(work):
    before = work.versions()
    again = work.attempt(EXPERIMENT)
    assert (again.out, work.versions()) == (work.table, before)
    assert "trained with other options" in work.refusal(f"{EXPERIMENT} --pairs kept")
    work.run(f"{EXPERIMENT} --corpus clean --seeds 2")
    assert dict(work.rows("runs", "counts")[-1])["trained"] == 1
    [cell] = work.rows("experiments")
    one, other = (work.rows("metrics", "score", system=name)[0] for name in cell["systems"])
    assert (cell["score"], cell["seed_sd"]) == pytest.approx(((one + other) / 2, abs(one - other) / 2**0.5))
    assert one != other


def test_a_corpus_that_is_too_small_has_no_subset_and_limits_go_to_their_corpus(work):
    options = ExperimentOptions(langs="en-de", dev="d", testset="t", reference="noisy", pairs="kept", top="noisy=9")
    designs = Designs(work.reader(), options, options.langs[0], lambda data: len(data.corpus[0] + str(data.top)))
    assert [(cell.label, cell.data.description) for cell in designs.compare()] == [
        ("noisy", "kept pairs, --top noisy=9"),
        ("clean", "kept pairs"),
        ("noisy", "kept pairs, --top noisy=9"),
    ]
    assert "same lines" in work.refusal("experiment --langs en-de --dev dev --testset dev")
