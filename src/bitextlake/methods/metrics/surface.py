"""BLEU, chrF and TER, by sacreBLEU."""

import threading
from functools import cache
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

from bitextlake.base.errors import require
from bitextlake.methods.metrics.metric import Metric, Segment
from bitextlake.text.buffers import Array

_TOKENISERS = {
    **dict.fromkeys(["zh", "yue", "wuu", "lzh"], "zh"),
    "ja": "ja-mecab",
    "ko": "ko-mecab",
    # These have no spaces between words, and sacreBLEU has no segmenter for them.
    **dict.fromkeys(["th", "lo", "my", "km", "bo", "dz"], "char"),
}
_HALF_WIDTH = {0x3000: 0x20} | {point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)}


def tokeniser_for(language: str) -> str:
    return _TOKENISERS.get(language, "13a")


def check_tokeniser(tokeniser: str) -> None:
    if tokeniser.endswith("mecab"):
        require("mecab", "MeCab" if tokeniser == "ja-mecab" else "mecab_ko")


_tokenising = threading.Lock()  # MeCab's tagger serves one thread at a time.


@cache  # MeCab cannot be pickled, so each process makes its own.
def _scorer(name: str, tokeniser: str, lowercase: bool, for_segments: bool = False) -> Any:
    if name == "bleu":
        return BLEU(lowercase, force=True, tokenize=tokeniser, effective_order=for_segments)
    is_asian = tokeniser in ("zh", "ja-mecab")
    return CHRF(lowercase=lowercase) if name == "chrf" else TER(is_asian, False, is_asian, not lowercase)


class Surface(Metric):
    def __init__(self, name: str, tokeniser: str, references: int, lowercase: bool = False, half_width: bool = False):
        self.name, self._settings, self._half_width = name, (name, tokeniser, lowercase), half_width
        self.segments_per_task = 200 if name == "ter" else 1000
        scorer = _scorer(*self._settings)
        scorer.num_refs = references
        self.signature = str(scorer.get_signature()) + "|width:half" * half_width

    def statistics(self, segments: list[Segment]) -> Array:
        widths = _HALF_WIDTH if self._half_width else {}
        hypotheses = [segment.hypothesis.translate(widths) for segment in segments]
        references = [[text.translate(widths) for text in segment.references] for segment in segments]
        with _tokenising:
            found = _scorer(*self._settings)._extract_corpus_statistics(hypotheses, list(zip(*references, strict=True)))
        return np.array(found, np.float64)

    def score(self, totals: Array) -> float:
        return float(_scorer(*self._settings)._compute_score_from_stats(totals.tolist()).score)

    def segment_score(self, statistics: Array) -> float:
        return float(_scorer(*self._settings, True)._compute_score_from_stats(statistics.tolist()).score)
