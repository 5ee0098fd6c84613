"""What a filter gives, and how that is held against the labels."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score


@dataclass(frozen=True)
class Filtered:
    scores: np.ndarray
    """Higher is better."""
    removed: np.ndarray | None = None
    """By the filter's own threshold, if it has one."""
    cpu: float | None = None


def auc(scores: np.ndarray, good: np.ndarray, bad: np.ndarray) -> float:
    """Pairs that are neither good nor bad do not count."""
    return float(roc_auc_score(good[good | bad], scores[good | bad]))


def removed_at_loss(scores: np.ndarray, good: np.ndarray, percent: int) -> np.ndarray:
    """What the highest threshold removes that loses no more than that many percent of the good pairs."""
    return scores < np.sort(scores[good])[good.sum() * percent // 100]


def percents(removed: np.ndarray | None, *groups: np.ndarray) -> list[float | None]:
    """Of each group."""
    return [None if removed is None else 100 * float(removed[group].mean()) for group in groups]
