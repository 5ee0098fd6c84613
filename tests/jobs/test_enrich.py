import re
import shlex
from statistics import correlation

import pytest
from sacrebleu import corpus_bleu

from benchmarks.multi30k import read, write_documents
from bitextlake.methods.metrics.bootstrap import Difference
from bitextlake.translation.experiments.cells import Cell
from bitextlake.translation.experiments.recommendation import verdict, winners
from bitextlake.translation.tables import Addition
from tests.conftest import Workspace
from tests.translation.training import toy

STAGGERED = "experiment --design staggered --langs en-de --baseline baseline --dev dev --testset test"
PHRASE = "--experiment enrich --kind phrase --rounds 0 --method concatenation"


@pytest.fixture(scope="module")
def work(tmp_path_factory, data):
    """The pipeline, on a little of Multi30k. Tuning on so few lines would add more noise than the pairs add BLEU."""
    work, pairs = Workspace(tmp_path_factory.mktemp("enrich")), read(data / "multi30k", "train")
    work.pairs = {"baseline": pairs[:1000], "gold": pairs[1000:3500], "dev": pairs[-120:], "test": pairs[-480:-120]}
    for name, rows in work.pairs.items():
        work.write(f"{name}.tsv", rows)
    write_documents(work.folder, work.pairs["gold"], pairs[3500:5500])
    settings = {name: f"{name}.tsv" for name in work.pairs}
    settings |= {"langs": "en-de", "src": "en", "tgt": "de", "step": 0.25, "method": "concatenation", "rounds": 0}
    work.said = work.run("run enrich", *(f"--set={name}={value}" for name, value in settings.items()))
    return work


def test_each_bucket_is_added_and_compared_with_the_language_model_alone(work):
    assert set(work.rows("pairs", "tgt", corpus="mined")) < set(work.rows("collections", "text", language="de"))
    cells = {(row["kind"], row["low"]): row for row in work.rows("experiments", metric="bleu")}
    baseline, control = cells.pop(("baseline", None)), cells.pop(("language_model", None))
    assert {key: row["pairs"] - baseline["pairs"] for key, row in cells.items()} == pytest.approx(
        {(row["kind"], row["low"]): row["pairs"] for row in work.rows("buckets")}, abs=3
    )
    assert len({row["systems"][0] for row in cells.values()}) == len(cells) - 1 > 2  # The top two are the same.
    assert set(work.rows("scores", "corpus", "scorer")) == {("mined", "margin"), ("mined", "lexacc")}
    assert control["difference"] == pytest.approx(control["score"] - baseline["score"])
    for row in cells.values():
        assert (row["baseline"], row["difference"]) == (control["systems"][0], row["score"] - control["score"])
        assert row["oov_source_tokens"] <= control["oov_source_tokens"] == baseline["oov_source_tokens"]
    assert cells["cumulative", 0]["oov_source_tokens"] < control["oov_source_tokens"]
    known, words = (
        re.findall(r"[^\W\d]+", " ".join(texts).lower())
        for texts in (
            work.rows("training_pairs", "src", system="enrich/baseline"),
            [source for source, _ in work.pairs["test"]],
        )
    )
    assert baseline["oov_source_types"] == pytest.approx(100 * len(set(words) - set(known)) / len(set(words)), abs=0.2)
    assert sum('"perplexity"' in file.read_text() for file in work.lake.glob("models/*/facts.json")) == 2
    for table in ("experiments", "recommendations", "collections"):
        work.check_table(table)


def test_the_winner_is_chosen_on_lines_that_tuned_nothing_and_gets_three_seeds(work):
    [found], rows = work.rows("recommendations"), work.rows("experiments", kind="cumulative", metric="bleu")
    for row in rows:
        outputs = work.rows("translations", "hypothesis", testset="dev", system=row["systems"][0])
        tuned, held_out = (
            corpus_bleu(outputs[at::2], [[b for _, b in work.pairs["dev"][at::2]]]).score for at in (0, 1)
        )
        assert row["held_out_score"] == pytest.approx(held_out)
        assert work.rows("systems", "dev_bleu", system=row["systems"][0]) == [pytest.approx(tuned)]
    best = max(rows, key=lambda row: row["held_out_score"])
    assert (found["threshold"], found["gain"], found["verdict"]) == (best["low"], best["difference"], "better")
    assert 0 < found["gain_low"] < found["gain"] < found["gain_high"]
    seeds = {(row["kind"], row["low"]): len(row["systems"]) for row in work.rows("experiments", metric="bleu")}
    assert [seeds[key] for key in (("cumulative", best["low"]), ("baseline", None), ("language_model", None))] == [
        3
    ] * 3
    assert found["best_f1_threshold"] == max(work.rows("gold_results", "f1", "threshold"))[1]

    assert found["command"] in work.said
    work.run(shlex.join(shlex.split(found["command"])[1:]).replace(f"--lake {work.lake} ", ""))
    trained_on = work.rows("training_pairs", "src", "tgt", system=best["systems"][0])
    assert sorted(work.lines("with-mined.en-de.tsv")) == sorted(map("\t".join, trained_on))


def test_a_second_run_does_nothing_and_the_report_has_the_curves(work):
    before = work.versions()
    assert work.run(f"{STAGGERED} {PHRASE}") in work.said
    assert work.versions() == before
    page = (work.folder / "enrich.html").read_text()
    for row in work.rows("buckets", kind="cumulative"):
        assert f"<td>≥ {row['low']:g}</td><td>{row['pairs']:,}</td>" in page
    assert page.count('alt="Out-of-vocabulary rate') == 2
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


def test_new_buckets_make_the_recommendation_stale(work):
    work.run("bucket --corpus mined --scorer margin --step 0.2")
    assert not work.rows("recommendations")
    assert "behind the experiment enrich (en-de) have changed" in work.run("status")


@pytest.mark.parametrize(
    ("gain", "total", "metric", "expected"),
    [
        ((1, 2), (2, 3), "bleu", "better"),
        ((-1, 2), (2, 3), "bleu", "language_model_only"),
        ((1, 2), (-1, 3), "bleu", "not_better"),
        ((1, 2), (2, 3), "ter", "not_better"),
        ((-2, -1), (-3, -2), "ter", "better"),
    ],
)
def test_verdicts(gain, total, metric, expected):
    assert verdict(Difference(0, *gain, 0), Difference(0, *total, 0), metric) == expected


@pytest.mark.slow
def test_neural_systems_find_that_no_threshold_of_noise_helps(tmp_path):
    work = Workspace(tmp_path)
    toy.register_tests(work)
    noise = zip(toy.pairs(6000, 1), toy.pairs(6000, 2), strict=True)
    work.run("ingest --langs en-de --corpus baseline", work.write("seed.tsv", toy.pairs(3000, 0)))
    rows = [(a, b, n % 3 / 10 + 0.05) for n, ((a, _), (_, b)) in enumerate(noise)]
    work.run("ingest --langs en-de --corpus noise --score-col 3", work.write("noise.tsv", rows))
    work.run("ingest --langs en-de --corpus more --score-col 3", work.write("more.tsv", rows[::3]))
    work.run("ingest --langs en-de --corpus held --role test", work.write("held.tsv", toy.pairs(100, 102)))
    said = work.run(f"{STAGGERED} --held-out held --quantiles 3 --metric bleu --epochs 2 --beam 1 {toy.OPTIONS}")
    assert dict(work.rows("recommendations", "extra", "verdict")) == {"more": "not_better", "noise": "not_better"}
    for systems, score in work.rows("experiments", "systems", "held_out_score", kind="cumulative"):
        assert work.rows("metrics", "score", testset="held", system=systems[0]) == [pytest.approx(score)]
    assert "No threshold beats the baseline beyond noise." in said
    assert "bitextlake export" not in said
    expected = correlation(*zip(*work.rows("experiments", "low", "score", kind="interval", extra="noise"), strict=True))
    assert dict(work.rows("recommendations", "correlations", extra="noise")[0])[
        "interval, concatenation"
    ] == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "expected"), [("bleu", 0.2), ("ter", 0.3)])
def test_of_equal_thresholds_the_highest_wins(metric, expected):
    scores = {0.1: 30, 0.2: 30, 0.3: 20}
    cells = [Cell("", "", low, None, "", adds=Addition(kind="cumulative", low=low, extra="a")) for low in scores]
    assert [cell.adds.low for cell in winners(cells, scores, metric)] == [expected]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--min-score 0.3", "--min-score goes with --design compare or enrichment"),
        ("--corpus baseline", "baseline is in the baseline"),
        ("--kind phrase --held-out test", "--held-out and --testset are the same lines"),
    ],
)
def test_refusals(work, options, message):
    assert message in work.refusal(f"{STAGGERED} {options}")
