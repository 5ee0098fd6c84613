import random
import shutil
from itertools import chain

import pytest

from bitextlake.base.languages import Direction
from bitextlake.corpus.tables import MONOLINGUAL
from bitextlake.translation.training.mono import mono_sentences
from tests import reference
from tests.conftest import Workspace
from tests.samples import planted_leaks, sentence, unlike_pairs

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
    work.run("ingest --langs en-is --corpus turned --role test --src test.en --tgt test.is")
    assert "test set: 3." in work.run("export --langs en-is --out out.tsv")

    work.write("bad.tsv", b"ok\tgott\ncaf\xe9\tkaffi\n")
    assert "bad.tsv:2 is unusable (encoding)" in work.refusal("ingest bad.tsv --langs en-is --corpus bad --role test")


def test_no_planted_sentence_reaches_an_export(work):
    chance = random.Random(0)
    (sources, source_leaks), (references, target_leaks) = planted_leaks(chance), planted_leaks(chance)
    sources[0] += " Thank you."
    clean = [*unlike_pairs(100, seed=9), ("Thank you.", "Danke.")]
    pairs = [*clean, *((leak, sentence(chance)) for leak in source_leaks)]
    pairs += [(sentence(chance), leak) for leak in target_leaks]
    chance.shuffle(pairs)
    work.run(
        "ingest --langs en-de --corpus news --role test", work.write("news.tsv", zip(sources, references, strict=True))
    )
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", pairs))
    work.run("export --langs en-de --out out.tsv")
    assert sorted(work.lines("out.tsv")) == sorted(map("\t".join, clean))
    for kind, words in [("part", "is a piece of the text at"), ("contains", "contains a sentence of")]:
        line, matched = work.rows("exclusions", "pair_id", "matched_id", kind=kind)[0]
        assert f"a side {words} line {matched} of the test set news" in work.run(f"why web.tsv:{line}")


def test_a_test_set_counts_in_every_pair_that_has_one_of_its_languages(work):
    pairs = unlike_pairs(4)
    english, norwegian = pairs[0][0], pairs[1][1]
    work.run("ingest --langs en-no --corpus web", work.write("web.tsv", pairs))
    work.run("export --langs en-no --out out.tsv")

    def register(langs, *pair):
        """Returns what `status` then says of the export."""
        work.run(f"ingest --langs {langs} --corpus news --role test", work.write(f"{langs}/news.tsv", [pair]))
        return work.run("status").split("out.tsv")[1].split()[1]

    assert register("nn-fr", *pairs[2]) == "current"
    assert register("de-en", "Guten Tag", english) == "stale"
    assert "test set: 1." in work.run("export --langs en-no --out out.tsv")
    assert register("nob_Latn-fra_Latn", norwegian, "Bonjour") == "stale"
    work.run("export --langs en-no --out out.tsv")
    assert work.lines("out.tsv") == list(map("\t".join, pairs[2:]))

    work.write("de-en/news.tsv", [("Guten Abend", pairs[3][0])])
    assert "news.tsv has changed since it was read" in work.refusal("export --langs en-no --out out.tsv")


def test_systems_go_without_test_data_under_either_code_of_a_language(work):
    pairs, (dev, later) = unlike_pairs(40, words=6), (unlike_pairs(4, seed, words=6) for seed in (1, 2))
    joined = tuple(map(" ".join, zip(*dev[:2], strict=True)))
    work.run("ingest --langs en-no --corpus web", work.write("web.tsv", [*pairs, joined]))
    work.run(
        "ingest --langs no --corpus text --role mono", work.write("text.txt", f"{joined[1]} og mer\n{pairs[0][1]}\n")
    )
    work.run("ingest --langs eng_Latn-nob_Latn --corpus dev --role test", work.write("dev.tsv", dev))
    train = "train --langs en-no --system mine --kind phrase --rounds 0 --dev dev --mono text --pairs released"
    assert "Left out for matching a test set: 1." in work.run(train)
    assert sorted(work.rows("training_pairs", "src", "tgt")) == sorted(pairs)
    lake = work.reader()
    text = mono_sentences(lake, lake.one(MONOLINGUAL, ("no", "text")), Direction("en", "no"), "tatoeba", [])
    assert [row.text for row in text.collect()] == [pairs[0][1]]
    assert "mine" in work.run("evaluate --testset dev --system mine")
    assert "Train it again" not in work.run("status")

    work.run("ingest --langs en-fr --corpus later --role test", work.write("later.tsv", later))
    assert "mine (en-no) may have learned from later" in work.run("status")
    work.write("later.tsv", [*later, pairs[0]])
    assert "later.tsv has changed since it was read" in work.refusal(train)
    work.run("ingest --langs en-no --corpus final --role test", work.write("final.tsv", unlike_pairs(2, seed=3)))
    experiment = "experiment --langs en-no --kind phrase --dev dev --testset final"
    assert "later.tsv has changed since it was read" in work.refusal(experiment)


def test_a_lake_copied_without_its_test_sets_is_refused(work):
    pairs = unlike_pairs(3)
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", pairs))
    work.run("ingest --langs en-de --corpus news --role test", work.write("news.tsv", pairs[:1]))
    copy = Workspace(work.folder, "copy")
    shutil.copytree(work.lake, copy.lake, ignore=shutil.ignore_patterns("testsets"))
    assert "testsets" in copy.refusal("export --langs en-de --out out.tsv")
    assert not (work.folder / "out.tsv").exists()


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """Pairs of sources that share a target, a long chain of shared sides, and single pairs."""
    sources, targets = zip(*unlike_pairs(300), strict=True)
    twos = [(sources[n], targets[n // 2].upper() if n % 2 else targets[n // 2]) for n in range(120)]
    links = [(sources[200 + n // 2], targets[200 + (n + 1) // 2]) for n in range(30)]
    work = Workspace(tmp_path_factory.mktemp("splits"))
    work.pairs = [*twos, *links, *zip(sources[250:], targets[250:], strict=True)]
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", work.pairs))
    return work


def split(work, name):
    return [tuple(line.split("\t")) for line in work.lines(f"data/{name}.tsv")]


def test_splits_share_no_side(linked):
    said = linked.run("export --langs en-de --out data/{split}.tsv --dev 30 --test 25")
    splits = [split(linked, name) for name in ("train", "dev", "test")]
    left_out = linked.rows("exclusions", "pair_id", reason="held_out")
    assert list(map(len, splits)) == [145 - len(left_out), 30, 25]
    assert f"Left out for matching a held-out pair: {len(left_out)}." in said
    assert sorted([*chain(*splits), *(linked.pairs[line - 1] for line in left_out)]) == sorted(linked.pairs)
    for side in (0, 1):
        keys = [{reference.key(pair[side]) for pair in pairs} for pairs in splits]
        assert sum(map(len, keys)) == len(set().union(*keys))
    assert "in web, which is held out" in linked.run(f"why web.tsv:{left_out[0]}")
    assert "but not" in linked.refusal("export --langs en-de --out data/{split}.tsv --dev 60")


def test_a_new_corpus_moves_no_training_pair_into_the_test_split(work):
    export, chance = "export --langs en-de --out data/{split}.tsv --dev 20 --test 40", random.Random(3)
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", unlike_pairs(200)))
    work.run(export)
    train, dev, test = (split(work, name) for name in ("train", "dev", "test"))

    # They sort first, and join, copy or contain old pairs of every split.
    added = [(src, sentence(chance)) for src, _ in train[:60]]
    added += [(src, tgt) for (src, _), (_, tgt) in zip(test[:20], train[60:], strict=False)]
    added += [(f"{src} ok", tgt) for src, tgt in test[20:]]
    added += [(f"{src} {sentence(chance)}", sentence(chance)) for src, _ in test]
    work.run("ingest --langs en-de --corpus added", work.write("added.tsv", [*added, *unlike_pairs(20, seed=1)]))
    work.run(export)
    new_test = split(work, "test")
    assert len(new_test) == 40
    assert {src for src, _ in new_test}.isdisjoint(src for src, _ in train + dev)
    others = "\n".join(work.lines("data/train.tsv") + work.lines("data/dev.tsv"))
    assert not [side for pair in new_test for side in pair if side in others]


def test_a_split_that_is_registered_may_stay_beside_a_new_training_file(work):
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", unlike_pairs(30, seed=3)))
    work.run("export --langs en-de --test 5 --out {split}.tsv")
    train, test = work.lines("train.tsv"), work.lines("test.tsv")
    assert "test.tsv, which was written with it" in work.refusal("export --langs en-de --out train.tsv")

    work.run("ingest test.tsv --langs en-de --corpus held --role test --src-col 1 --tgt-col 2")
    assert "test set: 5." in work.run("export --langs en-de --out train.tsv")
    assert (work.lines("train.tsv"), work.lines("test.tsv")) == (train, test)


def test_impossible_splits_are_refused(linked):
    assert "can be held out as dev" in linked.refusal("export --langs en-de --out {split}.tsv --dev 1000")
    assert "{split}" in linked.refusal("export --langs en-de --out a.tsv --dev 10")
