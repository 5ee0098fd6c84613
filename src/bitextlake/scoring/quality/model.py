"""Kernel ridge regression on the blocks of features, calibrated on its own leave-one-out predictions."""

import hashlib
import io
from dataclasses import dataclass

import numpy as np

from bitextlake.scoring.quality.features import Blocks
from bitextlake.text.buffers import Array

FOLDS = 5

_PENALTIES = np.geomspace(0.3, 300, 12)
_WEIGHTS = {"measures": 2.0, "grams": 3.0, "vectors": 1.0}


@dataclass(frozen=True)
class QualityModel:
    """Only arrays of numbers. The kernels of grams and vectors are linear, so those need just their weights."""

    arrays: dict[str, Array]

    @classmethod
    def fit(cls, blocks: Blocks, goodness: Array, weights: Array) -> "QualityModel":
        """`goodness` is the share of an item's labels that are good. `weights` make the calibration the corpus's."""
        from sklearn.linear_model import LogisticRegression  # noqa: PLC0415

        measures = np.ma.masked_invalid(blocks["measures"])
        arrays = {"centre": measures.mean(axis=0).filled(0), "spread": np.maximum(measures.std(axis=0).filled(1), 0.05)}
        arrays["rarity"] = np.log((len(goodness) + 1) / (blocks["grams"].getnnz(axis=0) + 1)).astype(np.float32)
        if "vectors" in blocks:
            arrays["origin"] = blocks["vectors"].mean(axis=0)
        parts = cls(arrays)._scaled(blocks)
        arrays["examples"] = examples = parts.pop("measures")
        kernel = _WEIGHTS["measures"] * _similarities(examples, examples)
        for name, part in parts.items():
            product = part @ part.T
            kernel += _WEIGHTS[name] * (product.toarray() if name == "grams" else product)

        values, basis = np.linalg.eigh(kernel)
        centred, fits = goodness - goodness.mean(), []
        for penalty in _PENALTIES:
            dual = basis @ (basis.T @ centred / (values + penalty))
            errors = dual / (basis**2 @ (1 / (values + penalty)))
            fits.append((float(errors @ errors), dual, centred - errors))
        _, dual, left_out = min(fits, key=lambda fit: fit[0])
        arrays["dual"] = _WEIGHTS["measures"] * dual
        arrays |= {name: _WEIGHTS[name] * (part.T @ dual) for name, part in parts.items()}
        shares = np.concatenate([goodness, 1 - goodness]) * np.tile(weights / weights.mean(), 2)
        curve = LogisticRegression(C=100).fit(np.tile(left_out, 2)[:, None], np.repeat([1, 0], len(dual)), shares)
        return cls(arrays | {"calibration": np.array([curve.coef_[0, 0], curve.intercept_[0]])})

    def predict(self, blocks: Blocks) -> Array:
        """The probability that an annotator would call each pair good."""
        from scipy.special import expit  # noqa: PLC0415

        parts = self._scaled(blocks)
        raw = _similarities(parts.pop("measures"), self.arrays["examples"]) @ self.arrays["dual"]
        raw += sum(part @ self.arrays[name] for name, part in parts.items())
        return np.asarray(expit(self.arrays["calibration"][0] * raw + self.arrays["calibration"][1]))

    def _scaled(self, blocks: Blocks) -> Blocks:
        from sklearn.preprocessing import normalize  # noqa: PLC0415

        arrays = self.arrays
        parts = {"measures": np.nan_to_num((blocks["measures"] - arrays["centre"]) / arrays["spread"]).clip(-4, 4)}
        parts["grams"] = normalize(blocks["grams"].multiply(arrays["rarity"]).tocsr())
        return parts | ({"vectors": normalize(blocks["vectors"] - arrays["origin"])} if "origin" in arrays else {})

    @property
    def checksum(self) -> str:
        return hashlib.sha256(b"".join(self.arrays[name].tobytes() for name in sorted(self.arrays))).hexdigest()

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.savez_compressed(stream, allow_pickle=False, **self.arrays)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "QualityModel":
        return cls(dict(np.load(io.BytesIO(content), allow_pickle=False)))


def _similarities(rows: Array, examples: Array) -> Array:
    from sklearn.metrics.pairwise import rbf_kernel  # noqa: PLC0415

    return np.asarray(rbf_kernel(rows, examples, gamma=0.25 / rows.shape[1]))


def cross_validated(
    blocks: Blocks, goodness: Array, weights: Array, good: Array, groups: Array, seed: int
) -> tuple[Array, Array]:
    """Each item's score from a model that saw neither it nor others of its group, and its fold."""
    from sklearn.model_selection import StratifiedGroupKFold  # noqa: PLC0415

    scores, folds = np.zeros(len(good)), np.zeros(len(good), int)
    splits = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed).split(good, good, groups)
    for fold, (train, test) in enumerate(splits):
        model = QualityModel.fit(
            {name: block[train] for name, block in blocks.items()}, goodness[train], weights[train]
        )
        scores[test], folds[test] = model.predict({name: block[test] for name, block in blocks.items()}), fold
    return scores, folds
