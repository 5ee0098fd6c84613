"""The benchmark's inputs, and what is known of each pair."""

import gzip
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.generate import Pair
from benchmarks.multi30k import read
from benchmarks.noise import planted

LABELLED_LANGUAGES = {"bg": "bul", "hr": "hrv", "is": "isl", "mt": "mlt", "sl": "slv"}
"""With their codes in NTREX."""
NOISY_LANGUAGE = "cs"
NOISY_PAIRS = 12_000
SHARE_OF_EACH_KIND = 0.13


@dataclass(frozen=True)
class Corpus:
    language: str
    pairs: list[Pair]
    labels: np.ndarray
    others: list[Pair]
    """More text of the language pair, which a filter may learn from but does not judge."""


def labelled(data: Path, language: str) -> tuple[Corpus, np.ndarray]:
    """ParaCrawl's release 6 with its first labelling, and Bicleaner's scores. Release 3 has no Icelandic."""
    rows, earlier = _rows(data, "v6-1", language), [] if language == "is" else _rows(data, "v3", language)
    pairs, others = ([(row[2], row[3]) for row in each] for each in (rows, earlier))
    labels, bicleaner = np.array([row[5] for row in rows]), np.array([float(row[4]) for row in rows])
    return Corpus(language, pairs, labels, others), bicleaner


def _rows(data: Path, release: str, language: str) -> list[list[str]]:
    text = gzip.decompress((data / f"paracrawl-human/{release}/en-{language}.tsv.gz").read_bytes()).decode()
    return [line.split("\t") for line in text.split("\n")[:-1]]


def good_and_misaligned(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Valid and free translations are good."""
    return np.isin(labels, ["V", "F"]), labels == "A"


def captions(data: Path) -> list[Pair]:
    """In alphabetical order, so that the next line is a near miss, as it is in a document."""
    by_source = dict(read(data / "multi30k", "train", NOISY_LANGUAGE))
    distinct = list({target: (source, target) for source, target in by_source.items()}.values())
    return sorted(random.Random(0).sample(distinct, NOISY_PAIRS))


def with_noise(clean: list[Pair]) -> Corpus:
    pairs, kinds = planted(clean, SHARE_OF_EACH_KIND, seed=0)
    return Corpus(NOISY_LANGUAGE, pairs, np.array(kinds), [])
