"""Each filter on a corpus with planted noise, and a system trained on what it keeps."""

from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from benchmarks.filtering import systems
from benchmarks.filtering.corpora import Corpus, captions, with_noise
from benchmarks.filtering.figures import Filtered, auc, percents, removed_at_loss
from benchmarks.filtering.peers import LABSE, OPUSFILTER, by_peers
from benchmarks.filtering.work import Work
from benchmarks.generate import Pair
from benchmarks.multi30k import read
from benchmarks.noise import CLEAN, KINDS
from bitextlake.base.display import table

LOSS_PERCENT = 3
AT_LOSS = f", at a loss of {LOSS_PERCENT}%"
OURS = "alignment"
TRAINED = (OURS, OPUSFILTER, OPUSFILTER + AT_LOSS, LABSE, LABSE + AT_LOSS)
"""Each peer gets a second system, with a threshold that knows the answers."""


def tables(work: Work, data: Path) -> list[str]:
    clean = captions(data)
    corpus = with_noise(clean)
    good = corpus.labels == CLEAN
    filters = {OURS: _ours(work, corpus), **by_peers(work, corpus)}
    removals, costs = {}, []
    for name, each in filters.items():
        removals[name] = np.zeros_like(good) if each.removed is None else each.removed
        removals[name + AT_LOSS] = removed_at_loss(each.scores, good, LOSS_PERCENT)
        costs.append([name, f"{auc(each.scores, good, ~good):.3f}", each.cpu, each.cpu / filters[OURS].cpu])
    by_rules = _by_other_rules(work, corpus.language, corpus.pairs)
    groups = [corpus.labels == kind for kind in (*KINDS, CLEAN)]
    caught = [[name, *percents(each, *groups)] for name, each in {**removals, "the other rules": by_rules}.items()]

    removals = {name: removals[name] for name in TRAINED} | {
        "no filter": np.zeros_like(good),
        "a perfect filter": ~good,
    }
    training = {name: list(compress(corpus.pairs, ~(each | by_rules))) for name, each in removals.items()}
    training["the corpus without noise"] = list(compress(clean, ~_by_other_rules(work, corpus.language, clean)))
    return [
        table([f"{len(clean):,} pairs", "AUC", "CPU s", "ratio"], costs),
        table(["removed, %", *KINDS, "good pairs"], caught),
        _translation(work, data, corpus.language, training, set(clean)),
    ]


def _ours(work: Work, corpus: Corpus) -> Filtered:
    """The lake is new, so the one command both learns and scores. A first, uncounted run compiles the kernels."""
    for is_timed in (False, True):
        with work.run(corpus.language) as run:
            run.ingest("judged", corpus.pairs)
            filtered = run.score(OURS, "judged", len(corpus.pairs), is_timed)
    return filtered


def _by_other_rules(work: Work, language: str, pairs: list[Pair]) -> np.ndarray:
    with work.run(language) as run:
        return run.curate("judged", pairs, "--skip misaligned")


def _translation(work: Work, data: Path, language: str, training: dict[str, list[Pair]], good: set[Pair]) -> str:
    dev, test = (read(data / "multi30k", stem, language) for stem in ("val", "test_2016_flickr"))
    translations = {}
    for name, pairs in training.items():
        compute = partial(systems.translated, work, language, pairs, dev, test)
        basis = [systems.TRAIN, language, pairs, dev, test]
        translations[name] = compute() if name == OURS else work.saved("system", basis, compute)
    figures = systems.compared(work, language, translations, test)
    rows = [[name, len(pairs), sum(p not in good for p in pairs), *figures[name]] for name, pairs in training.items()]
    return table(["trained on", "pairs", "noisy", *systems.HEADERS], rows)
