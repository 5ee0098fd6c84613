"""What the rule `misaligned` drops of clean text and catches of planted noise, in each language of NTREX and Tatoeba.

    python -m benchmarks.languages DATA

The languages are dealt into four groups. Each group is judged by a network that is fitted as the shipped one is, but
with no planted noise in those languages. It takes about eight minutes on one core.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.generate import Pair
from benchmarks.noise import KINDS, planted
from bitextlake.base.display import table
from bitextlake.methods.alignment.judge import LEAST_PAIRS
from bitextlake.methods.alignment.network import Network
from bitextlake.methods.alignment.threshold import BINS, corpus_threshold
from fitting.corpora import NTREX, TRAINING_SETS, ntrex, training_sets
from fitting.lessons import columns, judge_of, lessons
from fitting.training import examples_of, train

GROUPS = 4
NOISE_SHARE = 0.08
SHORT_WORDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    examples = examples_of(lessons(data))
    # The first four are written without spaces, so each network knows three such languages.
    languages = list(dict.fromkeys(["zh", "ja", "th", "lo", *NTREX.values()]))
    networks = {}
    for group in (languages[start::GROUPS] for start in range(GROUPS)):
        networks |= dict.fromkeys(group, train(examples, without_noise=group).arrays())
    report(data, networks)


def report(data: Path, networks: dict[str, Network]) -> None:
    news = {name: news_figures(ntrex(data, name), code, networks[code]) for name, code in NTREX.items()}
    news |= {"mean": np.mean(list(news.values()), axis=0)}
    headers = [
        "clean, dropped",
        f"of its first {LEAST_PAIRS}",
        *(f"{kind}, caught" for kind in KINDS),
        "clean among them",
    ]
    print(table(["NTREX", *headers], [[name, *_percent(row)] for name, row in news.items()]), end="\n\n")
    rows = []
    for code in TRAINING_SETS:
        [pairs] = (pairs for name, pairs in training_sets(data, code).items() if name.startswith("tatoeba"))
        is_short = np.array([len(source.split()) <= SHORT_WORDS for source, _ in pairs])
        alone = dropped([pairs[line] for line in np.flatnonzero(is_short)], code, networks[code])
        rows.append(
            [code, len(alone), *_percent([dropped(pairs, code, networks[code])[is_short].mean(), alone.mean()])]
        )
    print(table(["Tatoeba", "short pairs", "dropped in the whole", "as a corpus of their own"], rows))


def news_figures(pairs: Sequence[Pair], language: str, network: Network) -> list[float]:
    noisy, kinds = planted(pairs, NOISE_SHARE, seed=1)
    of_noisy = dropped(noisy, language, network)
    clean = [dropped(part, language, network).mean() for part in (pairs, pairs[:LEAST_PAIRS])]
    return [*clean, *(of_noisy[np.array(kinds) == kind].mean() for kind in (*KINDS, "clean"))]


def dropped(pairs: Sequence[Pair], language: str, network: Network) -> np.ndarray:
    """As `check` decides, in a lake that has only these pairs."""
    judge = judge_of(pairs, ("en", language))
    scores = judge.alignment(*columns(pairs), network)
    threshold = corpus_threshold(np.histogram(scores, BINS, (0, 1))[0]) if judge.has_evidence else None
    return scores < (threshold or 0)


def _percent(shares: Sequence[float]) -> list[str]:
    return [f"{share:.1%}" for share in shares]


if __name__ == "__main__":
    main()
