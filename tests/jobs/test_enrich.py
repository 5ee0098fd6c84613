import shlex
from statistics import correlation, fmean

import pytest
from sacrebleu import corpus_bleu

from bitextlake.experiments.cells import Cell
from bitextlake.experiments.recommendation import winners
from tests import invented
from tests.conftest import Workspace
from tests.training import toy

BASELINE, DEV, TEST = invented.pairs(120, 1), invented.pairs(40, 2), invented.pairs(80, 3)
GOLD, SOURCES, TARGETS = invented.comparable(900, 200, 0)
STAGGERED = "experiment --design staggered --langs en-de --baseline seed --dev dev --testset test --metric bleu"
PHRASE = "--kind phrase --rounds 1 --method concatenation"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("enrich"))
    for name, rows in {"seed": BASELINE, "gold": GOLD, "tests/dev": DEV, "tests/test": TEST}.items():
        work.write(f"{name}.tsv", rows)
    work.write("en.txt", "\n".join(SOURCES))
    work.write("de.txt", "\n".join(TARGETS))
    work.run("ingest seed.tsv --langs en-de --corpus seed")
    work.run("ingest tests --langs en-de --role test --corpus-per-file")
    invented.import_lexicon(work)
    work.run("mine --langs en-de --corpus mined --src en.txt --tgt de.txt --one-per-line --gold gold.tsv")
    work.said = work.run(f"{STAGGERED} {PHRASE} --quantiles 2")
    return work


def test_each_bucket_is_added_and_compared_with_the_language_model_alone(work):
    assert sorted(work.rows("collections", "text", language="de")) == sorted(TARGETS)
    cells = {(row["kind"], row["low"]): row for row in work.rows("experiments")}
    baseline, control = cells.pop(("baseline", None)), cells.pop(("language_model", None))
    assert {key: row["pairs"] - len(BASELINE) for key, row in cells.items()} == {
        (row["kind"], row["low"]): row["pairs"] for row in work.rows("buckets")
    }
    assert len({row["systems"][0] for row in cells.values()}) == 3
    assert control["difference"] == pytest.approx(control["score"] - baseline["score"])
    for row in cells.values():
        assert (row["baseline"], row["difference"]) == (control["systems"][0], row["score"] - control["score"])
        assert row["oov_source_tokens"] < control["oov_source_tokens"] == baseline["oov_source_tokens"]
    known = {word for source, _ in BASELINE for word in source.lower()[:-1].split()}
    words = [word for source, _ in TEST for word in source.lower()[:-1].split()]
    assert baseline["oov_source_tokens"] == pytest.approx(100 * fmean(word not in known for word in words))
    assert sum('"perplexity"' in file.read_text() for file in work.lake.glob("models/*/facts.json")) == 2
    for table in ("experiments", "recommendations", "collections"):
        work.check_table(table)


def test_the_winner_is_chosen_on_lines_that_tuned_nothing_and_gets_three_seeds(work):
    [found], rows = work.rows("recommendations"), work.rows("experiments", kind="cumulative")
    for row in rows:
        outputs = work.rows("translations", "hypothesis", testset="dev", system=row["systems"][0])
        tuned, held_out = (corpus_bleu(outputs[at::2], [[b for _, b in DEV[at::2]]]).score for at in (0, 1))
        assert row["held_out_score"] == pytest.approx(held_out)
        assert work.rows("systems", "dev_bleu", system=row["systems"][0]) == [pytest.approx(tuned)]
    best = max(rows, key=lambda row: row["held_out_score"])
    assert (found["threshold"], found["gain"], found["verdict"]) == (best["low"], best["difference"], "better")
    assert 0 < found["gain_low"] < found["gain"] < found["gain_high"]
    seeds = {(row["kind"], row["low"]): len(row["systems"]) for row in work.rows("experiments")}
    assert [seeds[key] for key in (("cumulative", best["low"]), ("baseline", None), ("language_model", None))] == [
        3
    ] * 3
    assert found["best_f1_threshold"] == max(work.rows("gold_results", "f1", "threshold"))[1]

    assert found["command"] in work.said
    work.run(shlex.join(shlex.split(found["command"])[1:]).replace(f"--lake {work.lake} ", ""))
    trained_on = work.rows("training_pairs", "src", "tgt", system=best["systems"][0])
    assert sorted(work.lines("enriched.tsv")) == sorted(map("\t".join, trained_on))


def test_a_second_run_does_nothing_and_the_report_has_the_curves(work):
    before = work.versions()
    assert (work.run(f"{STAGGERED} {PHRASE}"), work.versions()) == (work.said, before)
    work.run("report --out report.html")
    page = (work.folder / "report.html").read_text()
    assert "The baseline with each interval of mined" in page
    assert "Recommendation: take the pairs with margin" in page


def test_enrichment_has_a_cell_for_each_method(work):
    work.run(f"{STAGGERED} --kind phrase --rounds 0 --method mixture".replace("staggered", "enrichment"))
    rows = work.rows("experiments", experiment="enrichment")
    assert {(row["kind"], row["method"], row["baseline"]) for row in rows} == {
        ("baseline", None, None),
        ("language_model", None, "enrichment/baseline"),
        ("whole", "mixture", "enrichment/baseline"),
    }
    assert "origin:mined" in dict(work.rows("systems", "weights", system="enrichment/mined/mixture/all")[0])


@pytest.mark.slow
def test_neural_systems_find_that_no_threshold_of_noise_helps(tmp_path):
    work = Workspace(tmp_path)
    toy.register_tests(work)
    noise = zip(toy.pairs(6000, 1), toy.pairs(6000, 2), strict=True)
    work.run("ingest --langs en-de --corpus seed", work.write("seed.tsv", toy.pairs(3000, 0)))
    rows = [(a, b, n % 3 / 10 + 0.05) for n, ((a, _), (_, b)) in enumerate(noise)]
    work.run("ingest --langs en-de --corpus noise --score-col 3", work.write("noise.tsv", rows))
    said = work.run(f"{STAGGERED} --epochs 2 --beam 1 {toy.OPTIONS}")
    assert "No threshold beats the baseline beyond noise." in said
    assert "bitextlake export" not in said
    expected = correlation(*zip(*work.rows("experiments", "low", "score", kind="interval"), strict=True))
    assert dict(work.rows("recommendations", "correlations")[0])["interval, concatenation"] == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "expected"), [("bleu", 0.2), ("ter", 0.3)])
def test_of_equal_thresholds_the_highest_wins(metric, expected):
    scores = {0.1: 30, 0.2: 30, 0.3: 20}
    cells = [Cell("", "", low, None, "", facts={"kind": "cumulative", "low": low, "extra": "a"}) for low in scores]
    assert [cell.facts["low"] for cell in winners(cells, scores, metric)] == [expected]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--min-score 0.3", "--min-score goes with --design compare or enrichment"),
        ("--corpus seed", "seed is in the baseline"),
        ("--kind phrase --held-out test", "--held-out and --testset are the same lines"),
        ("--kind phrase --rounds 3", "trained with other options"),
    ],
)
def test_refusals(work, options, message):
    assert message in work.refusal(f"{STAGGERED} {options}")
