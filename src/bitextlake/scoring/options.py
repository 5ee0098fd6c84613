"""The options that choose a scorer, shared by `score` and `curate`."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from bitextlake.base.errors import suggestion
from bitextlake.base.options import Metavar, PathText
from bitextlake.methods.models.options import ModelOptions

if TYPE_CHECKING:
    from bitextlake.lake.lake import Lake
    from bitextlake.scoring.scorer import ShippedScorer

LexiconName = Annotated[str, Metavar("VERSION")]
LEXICON_HELP = "The lexicon's version or label. By default, the latest."

_OWN_OPTIONS = {"lexacc": {"lexicon", "original"}, "labse": set(ModelOptions.model_fields), "publisher": set()}
_OWN_OPTIONS["quality"] = _OWN_OPTIONS["labse"]


class ScorerOptions(ModelOptions):
    lexicon: LexiconName | None = Field(None, description=f"For lexacc. {LEXICON_HELP}")
    original: bool = Field(False, description="For lexacc: compute exactly what the 2012 program did.")
    scorer_plugin: PathText | None = Field(None, description="A Python file that defines the scorer.")

    def check_options_of(self, scorer: str | None) -> None:
        """Raises ValueError for an option that would be ignored. `scorer` is None if nothing is computed."""
        if scorer and not self.scorer_plugin and scorer not in _OWN_OPTIONS:
            raise ValueError(f"there is no scorer {scorer}. {suggestion(scorer, _OWN_OPTIONS).rstrip('.')}")
        used = {"scorer_plugin"} if scorer and self.scorer_plugin else _OWN_OPTIONS.get(scorer or "", set())
        if unused := set(self.model_dump(include=set(ScorerOptions.model_fields), exclude_defaults=True)) - used:
            option = min(unused)
            owner = next((f"--scorer {name}" for name, own in _OWN_OPTIONS.items() if option in own), "--scorer")
            raise ValueError(f"--{option.replace('_', '-')} goes only with {owner}")

    def check_files_of(self, scorer: str) -> None:
        """Refuses a missing model or a faulty plug-in, without Spark."""
        from bitextlake.engine.plugins import Plugin
        from bitextlake.scoring.plugin import scorer_in

        if self.scorer_plugin:
            scorer_in(Plugin.read(self.scorer_plugin), scorer)
        elif scorer == "labse":
            self.check_model()

    def make_scorer(self, scorer: str, lake: "Lake", lang_pair: str) -> "ShippedScorer":
        from bitextlake.engine.plugins import Plugin
        from bitextlake.scoring.lexacc import LexaccScorer
        from bitextlake.scoring.lexicons.store import find_lexicon
        from bitextlake.scoring.plugin import PluginScorer

        if self.scorer_plugin:
            return PluginScorer(lang_pair, Plugin.read(self.scorer_plugin), scorer)
        if scorer == "lexacc":
            return LexaccScorer(find_lexicon(lake.state, lang_pair, self.lexicon), self.original)
        if scorer == "quality":
            from bitextlake.scoring.quality.scorer import QualityScorer
            from bitextlake.scoring.quality.store import find_model

            return QualityScorer(find_model(lake.state, lang_pair), self)
        from bitextlake.scoring.encoder import EncoderScorer

        return EncoderScorer(lang_pair, self)
