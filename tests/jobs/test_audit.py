import csv
import random
from collections import Counter

import numpy as np
import pytest
from openpyxl import load_workbook

from bitextlake.scoring.quality.model import QualityModel
from tests import invented
from tests.conftest import Workspace


def corpus(count, seed, bad_below):
    """Scores are even from 0 to 1. Most pairs below the mark are bad, which shows in an ending of their own."""
    chance, rows = random.Random(seed), []
    for at, (source, target) in enumerate(invented.pairs(count, seed)):
        is_bad = at / count < bad_below and chance.random() < 0.9
        rows.append((source, target + " Qwx" * is_bad, at / count))
    return rows


CORPORA = {"fine": corpus(400, 1, 0.2), "poor": corpus(1000, 2, 0.7)}


def label(file, choose):
    book = load_workbook(file)
    for row in book.active.iter_rows(min_row=2):
        row[3].value = choose(row[2].value)
    book.save(file)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("audit"))
    for name, rows in CORPORA.items():
        work.write(f"in/{name}.tsv", rows)
    work.run("ingest in --langs en-ff --corpus-per-file --score-col 3")
    work.run("check --skip misaligned")
    work.run("audit sample --stratify publisher --strata 4")
    assert "0 of its 600 labels" in work.run("audit results")
    work.run("audit export --out sheets")
    for name, bad in (("first", "MA"), ("second", "RC")):
        label(work.folder / f"sheets/paper.en-ff.{name}.xlsx", lambda target, bad=bad: bad if "Qwx" in target else "RT")
    work.run("audit import sheets")
    work.results = work.run("audit results --scorer publisher --precision 85")
    return work


def test_the_sample_is_balanced(work):
    items = work.rows("audit_items")
    assert set(Counter((item["corpus"], item["stratum"]) for item in items).values()) == {50}
    assert Counter((item["corpus"], *item["annotators"]) for item in items) == {
        (name, *who): count
        for name in CORPORA
        for who, count in ((["first", "second"], 100), (["first"], 50), (["second"], 50))
    }
    assert all(CORPORA[item["corpus"]][item["pair_id"] - 1][:2] == (item["src"], item["tgt"]) for item in items)
    assert "someone's work" in work.refusal("audit export --out sheets")
    assert "part of the lake" in work.refusal("audit export --out lake/audits")
    assert "skipped" in work.attempt("audit import sheets").err
    book = load_workbook(work.folder / "sheets/paper.en-ff.first.xlsx")
    book.active["D2"] = "WL"
    book.save(work.folder / "first, again.xlsx")
    assert "gave 1 of these en-ff pairs another label" in work.refusal("audit import", "first, again.xlsx")


def test_the_estimates_hold_the_truth(work):
    for name, rows in CORPORA.items():
        [found] = work.rows("audit_results", corpus=name, label="good")
        assert (
            found["ci_low"] < np.mean(["Qwx" not in row[1] for row in rows]) < found["ci_high"] < found["ci_low"] + 0.1
        )
        assert (found["population"], found["labelled"]) == (len(rows), 200)
    assert min(work.rows("audit_results", "count", corpus="poor", label=bad)[0] for bad in ("MA", "RC")) > 40
    [agreed] = work.rows("audit_agreement")
    assert (agreed["items"], agreed["good_kappa"], agreed["confusion"][4][3]) == (
        200,
        1,
        round(200 * (1 - agreed["agreement"])),
    )
    assert "yes" in work.results.partition("Do the corpora differ")[2].split("\n")[3]
    curve = sorted(work.rows("audit_thresholds", "threshold", "precision", "pairs", corpus="poor"))
    assert all(pairs == sum(row[2] >= least for row in CORPORA["poor"]) for least, _, pairs in curve)
    lowest = next(least for least, precision, _ in curve if precision >= 0.85)
    assert 0.55 < lowest < 0.75
    assert f" {lowest:g} " in work.results.partition("thresholds for 85%")[2].split("\n")[4]
    for table in ("audit_items", "labels", "audit_results", "audit_agreement", "audit_thresholds"):
        work.check_table(table)


def test_a_scorer_is_learned_applied_and_marked_as_predicted(work, tiny_labse):
    out = work.run("audit fit --precision float32 --model", tiny_labse)
    [model] = work.rows("quality_models")
    assert (model["features"], model["human_kappa"], model["rival"]) == (
        ["shipped", "characters", "checks", "vectors"],
        1,
        "shipped quality",
    )
    assert min(model["auc"], model["rival_auc"]) > 0.99
    assert "no better than shipped quality" in out
    assert "vectors" in QualityModel.from_bytes(model["weights"]).arrays

    labels = work.versions()["labels"]
    assert "predicted, from 400" in work.run("score --scorer quality --corpus poor --precision float32")
    scores, good = np.array(work.rows("scores", "score")), np.array(["Qwx" not in row[1] for row in CORPORA["poor"]])
    assert np.mean((scores >= 0.5) == good) > 0.98
    assert scores.mean() == pytest.approx(good.mean(), abs=0.03)
    assert "quality (predicted)" in work.run("audit results")
    assert "(predicted)" in work.run("why poor.tsv:1")
    assert work.versions()["labels"] == labels
    work.run("report --out report.html")
    assert all(
        part in (work.folder / "report.html").read_text()
        for part in ("Confusion", "by quality (predicted)", "kappa with people")
    )


def test_labels_outlive_a_changed_corpus(work):
    before = sorted(work.rows("audit_thresholds", "threshold", "precision", corpus="fine"))
    work.run("ingest --langs en-ff --corpus fine --score-col 3", work.write("in/fine.tsv", CORPORA["fine"][::-1]))
    assert "has changed since it was sampled" in work.run("audit results --scorer publisher")
    assert sorted(work.rows("audit_thresholds", "threshold", "precision", corpus="fine")) == before
    assert "so it stays" in work.attempt("remove --langs en-ff --corpus fine").err
    assert len(work.rows("labels")) == 600
    work.run("remove --langs en-ff --audit paper")
    assert not work.rows("labels")
    assert not list(work.lake.glob("audits/*/*"))


def test_labels_from_elsewhere_join_by_text_and_noise_is_no_better(work):
    chance = random.Random(0)
    rows = [
        ("ff", "en", "grade"),
        *((f" {b}", a, chance.choice("14")) for a, b, _ in CORPORA["poor"][:90]),
        ("Not", "there", 3),
    ]
    command = "audit import graded.tsv --langs ff-en --corpus poor --scheme cceval --annotator third --label-col grade"
    work.write("graded.tsv", rows)
    assert "1 labelled rows are not in poor" in work.attempt(command).err
    assert work.rows("labels", "pair_id", "label") == [(at, row[2]) for at, row in enumerate(rows[1:-1], 1)]
    assert "quality is no better than" in work.run("audit fit")
    assert "graded.tsv:2 has the unknown label" in work.refusal(command.replace("cceval", "paper"), "--audit", "other")


def test_a_test_set_is_assessed_whole_and_its_failures_go_back(work):
    pairs = [pair[::-1] for pair in invented.pairs(20, 9)]
    work.run("ingest --langs ff-en --corpus news --role test", work.write("news.tsv", pairs))
    work.run("audit sample --testset news --audit da --annotator expert")
    work.run("audit export --audit da --out da")
    label(file := work.folder / "da/da.en-ff.expert.xlsx", lambda target: 2 if target == pairs[4][1] else 3)
    work.run("audit import --audit da", file)
    assert "95.0%" in work.run("audit results --audit da")
    work.run("audit export --audit da --failed --out again")
    sheet = load_workbook(next(work.folder.glob("again/*"))).active
    assert [row[:5] for row in sheet.iter_rows(min_row=2, values_only=True)] == [
        ("5", pairs[4][0], None, pairs[4][1], "2")
    ]


def test_paracrawls_agreement(tmp_path, data):
    work, folder = Workspace(tmp_path), data / "paracrawl-human"
    for name, part in (("first", "v6-1"), ("second", "v6-2")):
        work.run(f"audit import --corpus v6 --scheme paracrawl --label-col 6 --annotator {name}", folder / part)
    out = work.run("audit results")
    ours = {
        row[0]: row[1:]
        for row in work.rows("audit_agreement", "lang_pair", "items", "agreement", "kappa", "good_kappa")
    }
    *published, pooled = csv.DictReader((folder / "v6_kappa.tsv").read_text().splitlines(), delimiter="\t")
    names = ("joined", "agreement", "kappa_7way", "kappa_VF_vs_rest")
    assert len(ours) == len(published) == 26
    for row in published:
        assert ours[row["pair"]] == pytest.approx([float(row[name]) for name in names], abs=5.1e-5)
    line = next(line for line in out.split("\n") if line.startswith("all "))
    assert all(
        text in line
        for text in ("26,000", f"{float(pooled['agreement']):.2%}", pooled["kappa_7way"], pooled["kappa_VF_vs_rest"])
    )


def test_a_remark_on_an_unlabelled_row_is_kept_and_displaces_no_label(tmp_path):
    work, (first, second) = Workspace(tmp_path), (pair[:2] for pair in CORPORA["fine"][:2])
    work.run("ingest --langs en-ff --corpus two", work.write("two.tsv", [first, second]))
    work.run("audit sample --annotator only")

    def send_back(*rows):
        work.run("audit import", work.write("only.tsv", [("source", "target", "label", "comment"), *rows]))
        work.run("audit results")
        return {row["src"]: (row["label"], row["comment"]) for row in work.rows("audit_remarks")}

    assert send_back((*first, "", "Unsure")) == {first[0]: (None, "Unsure")}
    assert send_back((*second, "RT", "")) == {first[0]: (None, "Unsure")}
    for _ in range(2):
        assert send_back((*second, "", "A typo")) == {first[0]: (None, "Unsure"), second[0]: ("RT", "A typo")}
    assert send_back((*first, "MA", "Sure now"))[first[0]] == ("MA", "Sure now")
    assert work.rows("labels", "label") == ["MA", "RT"]


def test_a_sample_of_many_corpora_is_one_commit_and_is_drawn_again_until_it_is_handed_out(tmp_path):
    work = Workspace(tmp_path)
    for langs, name in (("en-ff", "fine"), ("en-ff", "poor"), ("en-bm", "fine")):
        work.run(
            f"ingest --langs {langs} --corpus {name} --score-col 3", work.write(f"{name}.tsv", CORPORA[name][:100])
        )
    work.run("bucket --langs en-ff --corpus poor --quantiles 2")
    work.run("audit sample --size 10")
    folders, version = set(work.lake.glob("audits/*/*")), work.versions()["audit_items"]

    work.run(command := "audit sample --size 10 --stratify publisher")
    assert work.versions()["audit_items"] == version + 1
    assert len(set(work.lake.glob("audits/*/*")) - folders) == len(list(work.lake.glob("audits/*/*"))) == 2
    assert Counter(work.rows("audit_items", "lang_pair", "corpus", "stratum")) == {
        **{(langs, "fine", stratum): 2 for langs in ("en-bm", "en-ff") for stratum in range(5)},
        **{("en-ff", "poor", stratum): 5 for stratum in range(2)},
    }

    work.run("audit export --out sheets")
    assert "has other options, and was handed out" in work.refusal("audit sample --size 10")
    work.run("bucket --langs en-ff --corpus poor --quantiles 4")
    assert "The lake has changed since paper (en-ff) was handed out" in work.attempt(command).err
    assert work.versions()["audit_items"] == version + 1

    label(file := work.folder / "sheets/paper.en-ff.first.xlsx", lambda target: "RT")
    work.run("audit import", file.rename(file.with_name("first.xlsx")))
    assert set(work.rows("labels", "lang_pair")) == {"en-ff"}
