"""The public corpora that the network learns from, as lists of pairs."""

import gzip
from functools import cache
from pathlib import Path

from benchmarks.generate import Pair
from bitextlake.text.normalise import PROFILES

NTREX = {
    "arb": "ar", "bos": "bs", "bul": "bg", "ces": "cs", "deu": "de", "ell": "el", "est": "et", "fas": "fa",
    "fra": "fr", "hin": "hi", "hrv": "hr", "isl": "is", "ita": "it", "jpn": "ja", "lao": "lo", "lav": "lv",
    "lit": "lt", "mkd": "mk", "mlt": "mt", "mon": "mn", "pol": "pl", "por": "pt", "ron": "ro", "rus": "ru",
    "slv": "sl", "sqi": "sq", "srp-Cyrl": "sr", "srp-Latn": "sr", "tha": "th", "tur": "tr", "zho-CN": "zh",
}  # fmt: skip
"""The language of each of its translations."""
TRAINING_SETS = ("de", "ro", "zh")
"""The languages that have a folder `train-en-XX`."""

Labelled = tuple[Pair, tuple[str, ...]]
"""A pair, with the label that each of ParaCrawl's evaluators gave it."""


def _rows(file: Path) -> list[list[str]]:
    with gzip.open(file, "rt", encoding="utf-8-sig", newline="\n") as lines:
        return [line.rstrip("\r\n").split("\t") for line in lines]


def _as_ingested(source: str, target: str) -> Pair:
    return PROFILES["safe"].normalise(source), PROFILES["safe"].normalise(target)


@cache
def ntrex(data: Path, name: str) -> list[Pair]:
    """English, and the translation of that name."""
    sides = (_rows(data / f"ntrex/newstest2019-{side}.txt.gz") for side in ("src.eng", f"ref.{name}"))
    return [_as_ingested(" ".join(source), " ".join(target)) for source, target in zip(*sides, strict=True)]


@cache
def training_sets(data: Path, language: str) -> dict[str, list[Pair]]:
    """English and that language, by the name of the file."""
    files = sorted((data / f"train-en-{language}").glob("*.tsv.gz"))
    return {file.name.split(".")[0]: [_as_ingested(*row) for row in _rows(file) if len(row) == 2] for file in files}


def paracrawl_languages(data: Path) -> list[str]:
    return sorted(file.name[3:5] for file in (data / "paracrawl-human/v6-1").glob("en-*"))


@cache
def paracrawl(data: Path, language: str) -> tuple[list[Labelled], list[Labelled]]:
    """Release 3, which some languages lack, and release 6, which was labelled twice."""
    v3, *v6 = (data / f"paracrawl-human/{folder}/en-{language}.tsv.gz" for folder in ("v3", "v6-1", "v6-2"))
    earlier = [(_as_ingested(*row[2:4]), (row[7],)) for row in _rows(v3)] if v3.exists() else []
    later = [(_as_ingested(*row[2:4]), (row[5], again[5])) for row, again in zip(*map(_rows, v6), strict=True)]
    return earlier, later
