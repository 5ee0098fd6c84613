"""On public corpora. The shipped network saw nothing in the five test languages."""

import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.languages import dropped, news_figures
from bitextlake.methods.alignment import teaching
from bitextlake.methods.alignment.network import shipped_network
from fitting.corpora import NTREX, ntrex, paracrawl, training_sets
from fitting.lessons import TEST_LANGUAGES, columns, judge_of


def test_it_agrees_with_paracrawls_evaluators(data):
    aucs = []
    for language in TEST_LANGUAGES:
        earlier, later = paracrawl(data, language)
        judge, texts = judge_of([pair for pair, _ in earlier + later], ("en", language)), columns([p for p, _ in later])
        labels = np.array([first for _, (first, _) in later])
        good, is_asked = np.isin(labels, ["V", "F"]), np.isin(labels, ["V", "F", "A"])
        alignment, quality = judge.alignment(*texts), judge.quality(*texts)
        aucs.append([roc_auc_score(good[is_asked], alignment[is_asked]), roc_auc_score(good, quality)])
    assert (np.mean(aucs, axis=0) >= [0.89, 0.73]).all(), aucs


@pytest.mark.parametrize("name", ["bul", "isl", "zho-CN", "jpn"])
def test_news_is_spared_and_planted_noise_is_caught(data, name):
    whole, least, *caught, _ = news_figures(ntrex(data, name), NTREX[name], shipped_network())
    assert max(whole, least) <= 0.03
    assert (np.array(caught) >= [0.9, 0.75, 0.7]).all(), caught


def test_each_stem_has_one_number_and_a_score_depends_on_no_other_pair(data):
    pairs = ntrex(data, "isl")
    judge = judge_of(pairs, ("en", "is"))
    assert len(set(judge.lexicon.hashes)) == len(judge.lexicon.hashes)
    assert judge.alignment(*columns(pairs)).tolist() == judge.alignment(*columns(pairs[::-1])).tolist()[::-1]


def test_short_sentences_are_spared(data):
    pairs = training_sets(data, "ro")["tatoeba"]
    is_short = np.array([len(source.split()) <= 3 for source, _ in pairs])
    assert dropped(pairs, "ro", shipped_network())[is_short].mean() <= 0.03


def test_there_is_no_evidence_in_few_pairs_or_in_sides_that_are_out_of_step(data):
    pairs = ntrex(data, "isl")
    targets = random.Random(0).sample([target for _, target in pairs], len(pairs))
    shuffled = [(source, target) for (source, _), target in zip(pairs, targets, strict=True)]
    evidence = [judge_of(each, ("en", "is")).has_evidence for each in (pairs[:500], pairs[:200] * 5, shuffled)]
    assert evidence == [True, False, False]


def test_learning_is_bounded_by_the_length_of_the_pairs(data, monkeypatch):
    monkeypatch.setattr(teaching, "MOST_WORK", 100_000)
    pairs = ntrex(data, "isl")
    doubled = [(f"{a} {c}", f"{b} {d}") for (a, b), (c, d) in zip(pairs[::2], pairs[1::2], strict=False)]
    short, long = (judge_of(each, ("en", "is")).pairs for each in (pairs, doubled))
    assert 0 < 2.5 * long < short < 300
