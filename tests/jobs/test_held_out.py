import pytest

from tests import reference
from tests.conftest import Workspace
from tests.samples import unlike_pairs

LONG = "The committee will publish its findings on the flooding of the valley at the end of next month."


def test_exports_leave_out_whatever_matches_a_test_set(work):
    training = [
        ("the bridge is closed", "Lokað."),
        ("Shut.", "Brúin er lokuð."),
        (LONG + " Yes", "Nefndin."),
        ("Hello", "Halló"),
    ]
    work.run("ingest --langs en-is --corpus web", work.write("web.tsv", training))
    work.run("export --langs en-is --out out.tsv")

    work.write("test.is", "Brúin er  lokuð. \r\n\r\nSkýrsla\r\n")
    work.write("test.en", f"The bridge is closed.\r\n\r\n{LONG}\r\n")
    work.run("ingest --langs is-en --corpus news --role test --src test.is --tgt test.en")
    lines = [(1, "Brúin er  lokuð. ", ["The bridge is closed."]), (2, "", [""]), (3, "Skýrsla", [LONG])]
    assert work.rows("testsets", "line", "src", "references") == lines
    assert work.rows("pairs", "corpus") == ["web"] * 4
    assert "stale" in work.run("status").split("out.tsv")[1]

    assert "Left out for matching a test set: 3." in work.run("export --langs en-is --out out.tsv")
    assert work.lines("out.tsv") == ["Hello\tHalló"]
    found = work.rows("exclusions", "pair_id", "reason", "matched_corpus", "matched_id", "kind")
    assert found == [(1, "test", "news", 1, "near"), (2, "test", "news", 1, "exact"), (3, "test", "news", 3, "fuzzy")]
    assert "line 1 of the test set news" in work.run("why web.tsv:1")

    work.run("remove --langs en-is --corpus news --role test")
    assert work.rows("testsets") == work.rows("exclusions") == []
    work.run("ingest --langs en-is --corpus swapped --role test --src test.is --tgt test.en")
    assert "test set: 3." in work.run("export --langs en-is --out out.tsv")

    work.write("bad.tsv", b"ok\tgott\ncaf\xe9\tkaffi\n")
    assert "bad.tsv:2 is unusable (encoding)" in work.refusal("ingest bad.tsv --langs en-is --corpus bad --role test")


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """Pairs of sources that share a target, a long chain of shared sides, and single pairs."""
    sources, targets = zip(*unlike_pairs(300), strict=True)
    twos = [(sources[n], targets[n // 2].upper() if n % 2 else targets[n // 2]) for n in range(120)]
    chain = [(sources[200 + n // 2], targets[200 + (n + 1) // 2]) for n in range(30)]
    work = Workspace(tmp_path_factory.mktemp("splits"))
    work.pairs = [*twos, *chain, *zip(sources[250:], targets[250:], strict=True)]
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", work.pairs))
    return work


def test_splits_share_no_side(linked):
    assert "train 90, dev 60, test 50" in linked.run("export --langs en-de --out data/{split}.tsv --dev 60 --test 50")
    splits = [
        [tuple(line.split("\t")) for line in linked.lines(f"data/{name}.tsv")] for name in ("train", "dev", "test")
    ]
    assert sorted(pair for split in splits for pair in split) == sorted(linked.pairs)
    for side in (0, 1):
        keys = [{reference.key(pair[side]) for pair in split} for split in splits]
        assert sum(map(len, keys)) == len(set().union(*keys))
    assert "but not" in linked.refusal("export --langs en-de --out data/{split}.tsv --dev 60")
    assert len({reference.key(tgt) for _, tgt in splits[1]}) < 60


def test_impossible_splits_are_refused(linked):
    assert "can be held out as dev" in linked.refusal("export --langs en-de --out {split}.tsv --dev 1000")
    assert "{split}" in linked.refusal("export --langs en-de --out a.tsv --dev 10")
