"""Learns the quality scorer of one language pair, and measures it."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.metrics import roc_auc_score

from bitextlake.audit.agreement import confusions, good_or_not, kappa
from bitextlake.audit.audits import Audit
from bitextlake.audit.labels import judged_items
from bitextlake.audit.locating import corpora_of, locate_items, with_items
from bitextlake.audit.results import samples_of
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.base.progress import note
from bitextlake.corpus.corpora import keys_of
from bitextlake.corpus.scores import PUBLISHER, scores_of, with_score
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import size_session
from bitextlake.engine.tasks import on_executors
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Change, Lake
from bitextlake.methods.metrics.bootstrap import SEED, interval
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.model import Model
from bitextlake.methods.models.options import DEFAULT_ENCODER, ModelOptions
from bitextlake.scoring.quality.features import blocks_of, stored_slice, vectors_of, with_measures
from bitextlake.scoring.quality.model import FOLDS, QualityModel, cross_validated
from bitextlake.text.buffers import Array

VERSION = 1
LEAST_OF_EACH = 15
MOST_ITEMS = 5000

_PAIRS_PER_TASK = 500
_RESAMPLES = 300


class TooFewLabelsError(UserError):
    """A language pair has too few labels to learn from."""


class Learning:
    def __init__(
        self, lake: Lake, audits: Sequence[Audit], options: ModelOptions, vectors: bool | None, seed: int
    ) -> None:
        self._lake, self._audits, self._seed, state = lake, audits, seed, lake.state
        self._corpora = corpora = list({c.key: c for audit in audits for c in corpora_of(lake, audit)}.values())
        if not corpora:
            raise UserError(f"No corpus of the lake has {audits[0].lang_pair} labels to learn from.")
        stored = {
            name: [stored_slice(state, corpus, name) for corpus in corpora] for name in ("checks", "lexacc", "labse")
        }
        makers = {
            name: {made.details.get("by", "") if made else None for made in found} for name, found in stored.items()
        }
        self._sources = {
            n: str(*makers[n]) for n in ("checks", "lexacc") if len(makers[n]) == 1 and None not in makers[n]
        }
        for name in (name for name in ("checks", "lexacc") if name not in self._sources and any(stored[name])):
            note(f"{name} is not used, since the labelled corpora do not all have it alike.")
        self._encoder_name = options.model or DEFAULT_ENCODER
        has_vectors = bool(options.model or any(stored["labse"])) if vectors is None else vectors
        self._encoder = Model.named(self._encoder_name, Placement.chosen(options)) if has_vectors else None

        scores = [
            {n: m for n, m in scores_of(state, c).items() if not (m.stale or m.details.get("predicted_by"))}
            for c in corpora
        ]
        self._partial = sorted(set().union(*scores) - set(scores[0]).intersection(*scores))
        self._rivals = [PUBLISHER, *sorted(set(scores[0]).intersection(*scores))]
        read = [made.fingerprint for name in self._sources for made in stored[name] if made]
        read += [found[name].fingerprint for found in scores for name in self._rivals[1:]]
        read += [str(state.fingerprint_of(corpus.slice_in("pairs"))) for corpus in corpora]
        # It has no inputs, so that one more label does not cost a corpus its scores.
        read += [str(state.fingerprint_of(f"labels/{audit.lang_pair}/{audit.name}/")) for audit in audits]
        encoder = self._encoder and self._encoder.checksum
        self.made = state.plan("quality_models", (audits[0].lang_pair,), [], VERSION, seed, read, encoder)

    def run(self) -> bool:
        """Returns whether the lake did not have it yet."""
        lake, made = self._lake, self.made
        if lake.state.holds(made):
            return False
        size_session(sum(corpus.pairs for corpus in self._corpora))
        batch, labels, human_kappa = self._examples()
        good, goodness, weights = (np.array(column) for column in zip(*labels, strict=True))
        if min(good.sum(), (~good).sum()) < LEAST_OF_EACH:
            raise TooFewLabelsError(
                f"{made.key[0]} has {good.sum():,} good and {(~good).sum():,} other labelled pairs. Learning needs "
                f"{LEAST_OF_EACH} of each, and some hundreds to be of use."
            )
        blocks = blocks_of(batch, self._vectors(batch))
        groups = batch["src"].dictionary_encode().indices.to_numpy()
        held_out, folds = cross_validated(blocks, goodness, weights, good, groups, self._seed)
        made.details = {"items": len(good), "auc": _mean_auc(good, held_out, folds), "human_kappa": human_kappa}
        # From this score, it calls as many pairs good as people did. At 0.5 it would call few of a poor corpus's good.
        made.details["threshold"] = threshold = round(float(np.quantile(held_out, 1 - good.mean())), 2)
        made.details["kappa"] = kappa(np.bincount(2 * good + (held_out >= threshold), minlength=4).reshape(2, 2))
        made.details |= self._against_rivals(batch, good, held_out, folds)
        made.details |= {
            "features": ["characters", *self._sources, *["vectors"] * bool(self._encoder)],
            "sources": self._sources,
        }
        made.details["encoder"] = self._encoder and self._encoder_name
        model = QualityModel.fit(blocks, goodness, weights)
        made.details["checksum"] = model.checksum
        row = made.details | made.columns | {"audits": [audit.name for audit in self._audits]}
        row |= {"held_out": list(zip(batch["item"].to_pylist(), held_out.tolist(), strict=True))}
        row |= {"weights": model.to_bytes()}
        lake.commit([Change("quality_models", [made], lake.stage_rows("quality_models", [row]))])
        return True

    def _examples(self) -> tuple[pa.RecordBatch, list[tuple[bool, float, float]], float | None]:
        """The labelled pairs. For each: whether its picked label is good, the share that are, and its weight."""
        lake, judged = self._lake, judged_items(self._lake, self._audits, self._seed)
        labels, tables = {}, []
        for audit in self._audits:
            tables += [good_or_not(t, audit.scheme) for t in confusions(judged[audit.made.key], audit.scheme).values()]
            for sample in samples_of(audit, judged[audit.made.key]).values():
                for each, good, weight in zip(
                    sample.judged, sample.good, sample.weights / sample.weights.mean(), strict=True
                ):
                    goodness = fmean(found.label in audit.scheme.good for found in each.labels.values())
                    labels[each.item["item"]] = (bool(good), goodness, float(weight))
        located: dict[Key, dict[str, int]] = locate_items(lake, self._audits, judged)
        if len(labels) > MOST_ITEMS:
            note(f"Learning from a sample of {MOST_ITEMS:,} of the {len(labels):,} labelled pairs.")
            kept = set(sorted(labels, key=lambda item: fingerprint(self._seed, item))[:MOST_ITEMS])
            located = {key: {item: ids[item] for item in ids.keys() & kept} for key, ids in located.items()}
        pairs = with_measures(
            lake, with_items(lake.read("pairs", keys_of(self._corpora)), located), self._corpora, list(self._sources)
        )
        for at, scorer in enumerate(self._rivals):
            pairs = with_score(lake, pairs, self._corpora, scorer, f"rival_{at}")
        rows = to_arrow(
            pairs.select("item", "src", "tgt", "measures", *(f"rival_{at}" for at in range(len(self._rivals))))
        )
        if not len(rows):
            raise TooFewLabelsError(f"{self.made.key[0]} has no labelled pair yet.")
        [batch] = rows.sort_by("item").combine_chunks().to_batches()
        return (
            batch,
            [labels[item] for item in batch["item"].to_pylist()],
            kappa(np.sum(tables, axis=0)) if tables else None,
        )

    def _vectors(self, batch: pa.RecordBatch) -> Array | None:
        if not self._encoder:
            return None
        encoder, starts = self._encoder.shipped(), range(0, len(batch), _PAIRS_PER_TASK)
        parts = [
            batch.select(["src", "tgt"]).take(np.arange(at, min(at + _PAIRS_PER_TASK, len(batch)))) for at in starts
        ]
        with users_sql("Encoding failed"):
            return np.concatenate(
                on_executors(lambda part: vectors_of(encoder, part), parts, encoder.placement.local_gpus)
            )

    def _against_rivals(self, batch: pa.RecordBatch, good: Array, held_out: Array, folds: Array) -> dict[str, Any]:
        """The best stored scorer, and whether a paired bootstrap shows that the model beats it and chance."""
        columns = {name: batch[f"rival_{at}"] for at, name in enumerate(self._rivals)}
        rivals = {name: column.to_numpy() for name, column in columns.items() if not column.null_count}
        aucs = {name: _mean_auc(good, scores, folds) for name, scores in rivals.items()}
        best, chance, gains = max(aucs, key=aucs.__getitem__, default=None), np.random.RandomState(SEED), []
        for rows in (chance.randint(0, len(good), len(good)) for _ in range(_RESAMPLES)):
            if 0 < good[rows].sum() < len(rows):
                theirs = roc_auc_score(good[rows], rivals[best][rows]) if best else 0.5
                gains.append(roc_auc_score(good[rows], held_out[rows]) - max(theirs, 0.5))
        unmatched = [name for name, column in columns.items() if 0 < column.null_count < len(column)] + self._partial
        return {
            "unmatched": unmatched,
            "rival": best,
            "rival_auc": best and aucs[best],
            "is_better": interval(np.array(gains))[0] > 0,
        }


def _mean_auc(good: Array, scores: Array, folds: Array) -> float:
    parts = [folds == fold for fold in range(FOLDS)]
    return fmean(float(roc_auc_score(good[rows], scores[rows])) for rows in parts if len(set(good[rows])) > 1)
