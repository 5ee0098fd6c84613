"""Short pairs that differ in one word are no duplicates, but they do give each other away."""

from tests.lake.slices import unpacked

MASCULINE = [("He hurt me deliberately.", "El m-a rănit în mod deliberat."), ("I'm tired.", "Sunt obosit.")]
FEMININE = [("She hurt me deliberately.", "Ea m-a rănit în mod deliberat."), ("I'm tired.", "Sunt obosită.")]
OTHER = ("The bridge over the river is closed today.", "Podul peste râu este închis astăzi.")


def test_both_forms_are_kept_within_and_between_corpora(work):
    work.run("curate --langs en-ro --corpus both --out out.tsv", work.write("both.tsv", MASCULINE + FEMININE))
    assert work.lines("out.tsv") == list(map("\t".join, MASCULINE + FEMININE))
    work.run("dedup --min-fuzzy-letters 0")
    assert work.rows("duplicates", "pair_id", "kept_id", "kind") == [(3, 1, "fuzzy"), (4, 2, "fuzzy")]

    for name, pairs in {"he": MASCULINE, "she": FEMININE}.items():
        work.run(f"ingest --langs en-ro --corpus {name}", work.write(f"{name}.tsv", pairs))
    work.run("export --langs en-ro --corpus he,she --out two.tsv")
    assert work.lines("two.tsv") == work.lines("out.tsv")
    work.run("overlap")
    assert work.rows("overlap", "shared_either", corpus="he", other="she") == [1]


def test_splits_and_test_sets_keep_the_other_form_out(work):
    pairs = [MASCULINE[0], FEMININE[0], ("So tired.", "Sunt obosit."), ("I am weary.", "Sunt obosită.")]
    work.run("ingest --langs en-ro --corpus web", work.write("web.tsv", pairs))
    work.run("export --langs en-ro --test 1 --out {split}.tsv")
    lines = list(map("\t".join, pairs))
    assert work.lines("train.tsv") == (lines[2:] if work.lines("test.tsv")[0] in lines[:2] else lines[:2])

    work.run("ingest --langs en-ro --corpus more", work.write("more.tsv", [OTHER]))
    work.run("ingest --langs en-ro --corpus exam --role test", work.write("exam.tsv", MASCULINE))
    work.run("export --langs en-ro --out out.tsv")
    assert work.lines("out.tsv") == ["\t".join(OTHER)]


def test_an_old_lakes_duplicates_stand_until_the_next_dedup(tmp_path):
    old = unpacked("format-2.tar.xz", tmp_path)
    before = old.rows("duplicates"), old.versions()["duplicates"]
    old.run("export --langs av-cr --out again.tsv")
    assert "stale" not in old.run("status")
    assert (old.rows("duplicates"), old.versions()["duplicates"]) == before
    for _ in range(2):
        old.run("dedup")
    assert [outcome == "skipped" for outcome in old.rows("runs", "outcome", job="dedup")[-2:]] == [False, True]
