import gzip
import random
from itertools import pairwise, product

import pytest
from sklearn.metrics import roc_auc_score

from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import Source
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Runner
from bitextlake.lake.runner import Policy
from bitextlake.scoring.lexicons.store import wants_learning
from bitextlake.scoring.tables import LEXICONS
from tests import invented

NO_LANGUAGE_RULES = "--skip wrong_language,mixed_language,repetition"


def test_curate_learns_from_a_noisy_corpus_and_leaves_its_misaligned_pairs_out(work):
    good, others = invented.pairs(2400, 0), invented.pairs(601, 1)
    bad = [(one[0], other[1]) for one, other in pairwise(others)]
    work.write("web.tsv", [pair for at in range(600) for pair in (bad[at], *good[4 * at : 4 * at + 4])])
    command = f"curate web.tsv --langs en-de --out clean.tsv --no-fuzzy {NO_LANGUAGE_RULES} --scorer lexacc"
    result = work.attempt(command)
    assert "A good lexicon needs 10,000" in result.err
    written = {tuple(line.split("\t")) for line in work.lines("clean.tsv")}
    assert len(written & set(good)) > 0.98 * len(good)
    assert len(written & set(bad)) < 0.06 * len(bad)
    assert sum(work.rows("verdicts", "kept")) == len(written)
    assert f"misaligned: {sum('misaligned' in row for row in work.rows('failures', 'reasons'))} pairs" in result.out

    entries = work.rows("lexicons", "value", "entry", "translation", kind="translation", language="en")
    best = {word: translation for _, word, translation in sorted(entries)}
    assert sum(best.get(word) == translation for word, translation in invented.CONTENT.items()) > 590
    assert set(invented.FUNCTION.values()) <= set(work.rows("lexicons", "entry", kind="function_word", language="de"))
    for language in ("en", "de"):
        weights = work.rows("lexicons", "value", kind="weight", language=language)
        assert (len(weights), sum(weights)) == (5, pytest.approx(1, abs=1e-3))
    work.check_table("lexicons")

    before = work.versions()
    work.run(command)
    work.run("lexicon --langs de-en")
    assert work.versions() == before
    invented.import_lexicon(work)
    assert sorted(set(work.rows("lexicons", "version"))) == [1, 2]
    assert "with lexicon 1" in work.run("score --scorer lexacc --lexicon 1 --where kept")
    assert "no en-de lexicon seed. Known: 1, 2" in work.refusal("score --scorer lexacc --lexicon seed")


def test_curate_learns_again_when_its_lexicon_is_outgrown(work):
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", invented.pairs(1500, 0)))
    work.run("lexicon --langs en-de")
    runner = Runner(locate(str(work.lake)), Policy())
    runner.refresh()
    [learned] = runner.lake.all(LEXICONS)

    def wanted(name, lines, **facts):
        runner.save_facts([learned.with_facts(**facts)])
        corpus = Corpus("en-de", name, [Source(ordinal=0, files=[], settings={}, lines=lines)])
        return wants_learning(runner.lake, [corpus])

    assert wanted("other", 10**6)
    assert not any([wanted("web", 2000), wanted("other", 2000), wanted("other", 10**6, pairs=10**5)])
    assert not wanted("other", 10**6, imported=True)
    work.run("ingest web.tsv --langs en-de --corpus web --limit 1400 --replace")
    runner.refresh()
    assert wanted("web", 10**6)
    assert "web (changed since)" in work.run("status")


def test_curate_keeps_its_lexicon_and_scores_when_a_file_is_added_but_not_for_other_text(work):
    def curate(name, pairs, flags=""):
        """The latest version of the lexicon, and how many pairs had to be scored."""
        work.write(name, pairs)
        work.run(f"curate {name} --langs en-de --corpus web --no-fuzzy {NO_LANGUAGE_RULES} --scorer lexacc {flags}")
        return max(work.rows("lexicons", "version")), dict(work.rows("runs", "counts", job="check")[-1])["scored"]

    assert curate("first.tsv", invented.pairs(1200, 0)) == (1, 1200)
    assert curate("second.tsv", invented.pairs(100, 1), "--append") == (1, 100)
    assert curate("second.tsv", invented.pairs(100, 1), "--append")[0] == 1
    assert curate("release.tsv", invented.pairs(1200, 2), "--replace") == (2, 1200)


def test_too_little_data_is_named(work):
    work.run("ingest --langs en-de --corpus few", work.write("few.tsv", invented.pairs(400, 0) * 3))
    assert "no en-de lexicon. Learn one" in work.refusal("score --scorer lexacc")
    assert "only 400 distinct kept pairs, and a lexicon needs at least 1,000" in work.refusal("lexicon --langs en-de")


@pytest.mark.parametrize(("code", "ntrex", "endings"), [("ro", "ron", {"ul", "lor", "le"}), ("zh", "zho-CN", set())])
def test_a_learned_lexicon_tells_ntrex_from_shuffled_pairs(work, data, code, ntrex, endings):
    sources, targets = (
        gzip.decompress((data / f"ntrex/newstest2019-{name}.txt.gz").read_bytes()).decode().split("\r\n")[:-1]
        for name in ("src.eng", f"ref.{ntrex}")
    )
    work.write("ntrex.tsv", zip(sources * 2, targets + random.Random(0).sample(targets, len(targets)), strict=True))
    work.run(f"ingest --langs en-{code} --corpus train --format tsv", data / f"train-en-{code}")
    work.run(f"lexicon --langs en-{code} --sample 25000")
    work.run(f"ingest ntrex.tsv --langs en-{code} --corpus ntrex")
    work.run("score --corpus ntrex --scorer lexacc")
    truth = [is_true for is_true, _ in product((True, False), sources)]
    auc = roc_auc_score(truth, work.rows("scores", "score"))
    print(f"AUC {auc:.4f}")
    assert auc > 0.97
    assert endings <= set(work.rows("lexicons", "entry", kind="ending", language=code))
