import random

import pytest

from bitextlake.base.errors import UserError
from bitextlake.methods.buckets import step_edges
from tests.conftest import Workspace

WEB = [
    ("One red kite", "Ein roter Drachen", 0.3),
    ("Two owls", "Zwei Eulen", 0.2999),
    ("A bridge", "Eine Brücke", 0.1),
    ("Green fields", "Grüne Felder", 0.5),
    ("The red fox sees the bridge", "Lokað", 0.45),
    ("No score", "Kein Wert", ""),
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("bucket"))
    work.run("ingest --langs en-de --corpus web --score-col 3", work.write("web.tsv", WEB))
    work.run("ingest --langs en-de --corpus seed", work.write("seed.tsv", [("the end", "der Fuchs")]))
    test = work.write("test.tsv", [("Der Fuchs sieht die Brücke.", "The red fox sees the bridge.")])
    work.run("ingest --langs de-en --corpus news --role test", test)
    return work


@pytest.mark.parametrize(
    ("least", "most", "step", "edges"),
    [(0.3, 0.6, 0.1, [0.3, 0.4, 0.5, 0.6]), (-0.05, 0.01, 0.1, [-0.1, 0, 0.1]), (1.0, 1.0, 0.25, [1, 1.25])],
)
def test_edges(least, most, step, edges):
    assert step_edges(least, most, step) == edges


def test_too_many_steps_are_refused():
    with pytest.raises(UserError, match="--quantiles"):
        step_edges(0, 1e300, 0.1)


def test_intervals_their_unknown_words_and_their_exports(lake):
    said = lake.run("bucket --langs en-de --baseline seed --testset news --out b/{bucket}.tsv")
    assert "without 1 kept pairs that have no such score" in said
    intervals = sorted(lake.rows("buckets", "low", "high", "pairs", kind="interval"))
    assert intervals == [(0.1, 0.2, 1), (0.2, 0.3, 1), (0.3, 0.4, 1), (0.4, 0.5, 2)]
    assert sorted(lake.rows("buckets", "low", "pairs", kind="cumulative")) == [(0.1, 5), (0.2, 4), (0.3, 3), (0.4, 2)]
    assert [lake.lines(f"b/{name}.tsv") for name in ("0.2-0.3", "0.3-0.4", "0.4-0.5")] == [
        ["\t".join(WEB[at][:2])] for at in (1, 0, 3)
    ]

    def unknown(side, kind, low=None):
        [row] = lake.rows("oov", side=side, kind=kind, low=low)
        return row["unknown_tokens"], row["tokens"], row["unknown_types"], row["types"], round(row["type_percent"])

    assert unknown("reference", "baseline") == (4, 6, 4, 5, 80)
    assert unknown("reference", "interval", 0.4) == (4, 6, 4, 5, 80)  # The pair that is a test sentence adds nothing.
    assert unknown("reference", "interval", 0.1) == (3, 6, 3, 5, 60)
    assert unknown("reference", "cumulative", 0.1) == (2, 6, 2, 5, 40)
    assert unknown("source", "cumulative", 0.1) == (2, 5, 2, 5, 40)
    lake.check_table("buckets")
    lake.check_table("oov")
    assert "skipped" in lake.attempt("bucket --langs en-de --baseline seed --testset news").err


def test_the_name_of_a_bucket_replaces_no_file_of_another_program(lake):
    lake.write("theirs/0.4-0.5.tsv", "someone's\n")
    assert "no record of writing it" in lake.refusal("bucket --langs en-de --corpus web --out theirs/{bucket}.tsv")
    assert lake.lines("theirs/0.4-0.5.tsv") == ["someone's"]


def test_quantiles(lake):
    lake.run("bucket --corpus web --quantiles 2")
    assert sorted(lake.rows("buckets", "low", "high", "pairs", kind="interval")) == [(0.1, 0.3, 2), (0.3, 0.5, 3)]
    assert "No kept pair of seed" in lake.refusal("bucket --corpus seed")


def test_the_job_and_each_export_record_their_own_lineage(lake):
    before = len(lake.rows("runs"))
    lake.run("bucket --langs en-de --corpus web --step 0.25 --cumulative --out own/{bucket}.tsv")
    bucket, *exports = lake.rows("runs")[before:]
    assert (bucket["job"], [run["job"] for run in exports]) == ("bucket", ["export"] * 2)
    assert list(dict(bucket["fingerprints"])) == ["buckets/en-de/web/publisher"]
    assert dict(bucket["table_versions"])["buckets"] == lake.versions()["buckets"]
    for run in exports:
        assert [name.partition("/")[0] for name in dict(run["fingerprints"])] == ["exclusions"]
        assert "buckets" not in dict(run["table_versions"])


def test_several_corpora_are_counted_together_as_each_would_be_alone(work):
    draw, words = random.Random(0), ["owl", "fox", "kite", "bridge", "field", "river"]
    scores = {"a": [draw.randrange(20) / 20 for _ in range(41)], "b": [0.7], "c": [-0.3, 0.2, 0.2, 0.2, 0.9, 1.2]}
    for name, own in scores.items():
        rows = [(f"{name} {draw.choice(words)} {at}", f"Wort {at}", score) for at, score in enumerate(own)]
        work.write(f"corpora/{name}.tsv", rows)
    work.run("ingest corpora --langs en-de --corpus-per-file --score-col 3")
    work.run("ingest --langs en-de --corpus seed", work.write("seed.tsv", [("the end", "das Ende")]))
    work.run("ingest --langs en-de --corpus news --role test", work.write("test.tsv", [(" ".join(words), "Tiere")]))

    def stored():
        return [sorted(work.rows(table), key=str) for table in ("buckets", "oov")]

    command = "bucket --baseline seed --testset news --quantiles"
    for name in scores:
        work.run(command, 4, "--corpus", name)
    alone = stored()
    work.run(command, 2)
    before = work.versions()
    said = work.run(command, 4).split("\n")
    assert stored() == alone
    assert work.versions()["buckets"] == before["buckets"] + 1
    ranked = sorted(scores["a"])
    assert sorted(work.rows("buckets", "low", corpus="a", kind="interval")) == [ranked[at] for at in (0, 10, 20, 30)]
    assert said[6].split()[:8] == ["en-de", "c", "6", "6", "0.9", "0.2", "0.2", "-0.3"]

    said = work.run("bucket --corpus b --corpus c --step 0.5").split("\n")
    assert said[2].split()[4:] == ["from", "1", "from", "0.5", "from", "0", "from", "-0.5"]
    assert [line.split()[4:] for line in said[4:6]] == [["-", "1", "-", "-"], ["1", "1", "3", "1"]]


def test_a_corpus_that_kept_no_pair_stops_no_other(work):
    work.write("corpora/good.tsv", WEB[:4])
    work.write("corpora/copies.tsv", [("Same text", "Same text", 0.5)])
    work.run("ingest corpora --langs en-de --corpus-per-file --score-col 3")
    work.run("check --skip wrong_language")
    assert "en-de copies 0 0 -" in " ".join(work.run("bucket").split())
    assert set(work.rows("buckets", "corpus")) == {"good"}
