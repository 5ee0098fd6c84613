"""A scorer from a user's Python file."""

from functools import cache

import numpy as np
import pyarrow as pa

from bitextlake.base.errors import UserError, suggestion
from bitextlake.engine.plugins import Plugin, located, one_at_a_time
from bitextlake.scoring.scorer import Scorer, Scores
from bitextlake.scoring.shipped import ShippedScorer


class PluginScorer(ShippedScorer):
    def __init__(self, lang_pair: str, plugin: Plugin, name: str) -> None:
        super().__init__(lang_pair)
        kind = scorer_in(plugin, name)
        self.name, self.threshold, self.pairs_per_second = name, kind.threshold, kind.pairs_per_second
        self.judges_alignment = kind.judges_alignment
        self.identity, self.description, self._plugin = (name, plugin.code), f"the plug-in {plugin.file}", plugin

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        try:
            with one_at_a_time:
                scores = _instance(self._plugin, self.name, self.lang_pair).score(sources, targets)
            values, features = scores if isinstance(scores, Scores) else Scores(scores)
            values = np.asarray(values, np.float64)
            features = None if features is None else np.asarray(features, np.float32).reshape(len(sources), -1)
        except Exception as error:
            raise UserError(f"The plug-in scorer {self.name} raised {located(error)}") from error
        if values.shape != (len(sources),) or not np.isfinite(values).all():
            raise UserError(f"The plug-in scorer {self.name} must give one finite number for each pair.")
        return Scores(values, features)


def scorer_in(plugin: Plugin, name: str) -> type[Scorer]:
    kinds = [kind for kind in plugin.names().values() if isinstance(kind, type) and issubclass(kind, Scorer)]
    named = {kind.name: kind for kind in kinds if hasattr(kind, "name")}
    if name not in named:
        raise UserError(f"The plug-in {plugin.file} has no Scorer whose name is {name}. {suggestion(name, named)}")
    return named[name]


@cache
def _instance(plugin: Plugin, name: str, lang_pair: str) -> Scorer:
    return scorer_in(plugin, name)(lang_pair)
