"""The options that choose a scorer, shared by `score` and `curate`."""

from collections.abc import Mapping, Sequence

from pydantic import Field, create_model

from bitextlake.base.discovery import defined_in
from bitextlake.base.errors import suggestion
from bitextlake.base.keys import CorpusKey
from bitextlake.base.options import PathText
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.scores import PUBLISHER
from bitextlake.engine.plugins import Plugin
from bitextlake.lake import LakeView
from bitextlake.scoring.plugin import PluginScorer, scorer_in
from bitextlake.scoring.shipped import ShippedScorer, per_lang_pair

SCORERS = {kind.name: kind for kind in defined_in("bitextlake.scoring.scorers", ShippedScorer)}  # type: ignore[type-abstract]

_OPTIONS = list(dict.fromkeys(kind.options for kind in SCORERS.values()))
_GROUPS = tuple(group for group in _OPTIONS if not any(group in other.__mro__[1:] for other in _OPTIONS))


class ScorerOptions(create_model("EveryScorersOptions", __base__=_GROUPS)):  # type: ignore[misc]
    scorer_plugin: PathText | None = Field(None, description="A Python file that defines the scorer.")

    def check_options_of(self, scorer: str | None) -> None:
        """Raises ValueError for an option that would be ignored. `scorer` is None if nothing is computed."""
        own = {name: set(kind.options.model_fields) for name, kind in SCORERS.items()}
        own[PUBLISHER] = set()
        if scorer and not self.scorer_plugin and scorer not in own:
            raise ValueError(f"there is no scorer {scorer}. {suggestion(scorer, own).rstrip('.')}")
        used = {"scorer_plugin"} if scorer and self.scorer_plugin else own.get(scorer or "", set())
        if unused := set(self.model_dump(include=set(ScorerOptions.model_fields), exclude_defaults=True)) - used:
            option = min(unused)
            owner = next((f"--scorer {name}" for name, options in own.items() if option in options), "--scorer")
            raise ValueError(f"--{option.replace('_', '-')} goes only with {owner}")

    def check_files_of(self, scorer: str) -> None:
        """Refuses a missing model or a faulty plug-in, without an engine."""
        if self.scorer_plugin:
            scorer_in(Plugin.read(self.scorer_plugin), scorer)
        elif scorer in SCORERS:
            SCORERS[scorer].check_files(self)

    def shipped_kind(self, scorer: str) -> type[ShippedScorer] | None:
        """None for a plug-in's scorer, and for scores that are imported."""
        return None if self.scorer_plugin else SCORERS.get(scorer)

    def make_scorers(self, scorer: str, lake: LakeView, corpora: Sequence[Corpus]) -> Mapping[CorpusKey, ShippedScorer]:
        if self.scorer_plugin:
            plugin = Plugin.read(self.scorer_plugin)
            return per_lang_pair(corpora, lambda lang_pair: PluginScorer(lang_pair, plugin, scorer))
        return SCORERS[scorer].for_corpora(lake, corpora, self)


REMEMBERED_OPTIONS = tuple(name for name in ScorerOptions.model_fields if name not in ("device", "scorer_plugin"))
"""The device belongs to a machine, and a plug-in to the scorer's name."""


def judges_alignment(scorer: str) -> bool:
    """Whether that names a shipped scorer of alignment."""
    return scorer in SCORERS and SCORERS[scorer].judges_alignment
