"""Reads the table `quality_models`."""

from collections.abc import Sequence

from bitextlake.base.display import Grid
from bitextlake.base.errors import UserError
from bitextlake.base.keys import LangPairKey
from bitextlake.lake import LakeReader, LakeView, Slice
from bitextlake.methods.alignment.network import model_checksum
from bitextlake.scoring.quality.tables import QUALITY_MODELS, QualityFacts

StoredModel = Slice[LangPairKey, QualityFacts]

SHIPPED = "shipped"
"""The `predicted_by` of the shipped model's scores."""


def usable_model(lake: LakeView, lang_pair: str) -> StoredModel | None:
    """None if the language pair has no fitted model. Refuses one that corrects other weights than those shipped."""
    model = lake.get(QUALITY_MODELS, (lang_pair,))
    if model and model.facts.starts_from not in (None, model_checksum()):
        raise UserError(
            f"The {lang_pair} quality model rests on the shipped model of another release. "
            f"Run `bitextlake audit fit --langs {lang_pair}` again, or give --shipped."
        )
    return model


def held_out_scores(lake: LakeReader, lang_pair: str, checksum: str) -> dict[str, float] | None:
    """By item: what that model predicted for the items that it was not shown. None if another has taken its place."""
    if checksum == SHIPPED:  # It has seen none of the lake's labels.
        return {}
    model = lake.get(QUALITY_MODELS, (lang_pair,))
    if not model or model.facts.checksum != checksum:
        return None
    return dict(lake.read(QUALITY_MODELS, [model.key]).select("held_out").collect()[0].held_out)


def fit_grid(models: Sequence[StoredModel]) -> Grid:
    rows: list[list[object]] = []
    notes = ["Its scores are predictions. AUC and kappa are for good against the rest, over five folds."]
    for langs, fit in ((model.key.lang_pair, model.facts) for model in models):
        rival = fit.rival and f"{fit.rival} {fit.rival_auc:.3f}"
        kappas = [None if kappa is None else f"{kappa:.2f}" for kappa in (fit.kappa, fit.human_kappa)]
        rows.append([langs, fit.items, ", ".join(fit.features), f"{fit.auc:.3f}", rival, *kappas])
        if fit.unmatched:
            notes.append(f"For {langs}, not compared for lack of some scores: {', '.join(fit.unmatched)}.")
        if not fit.is_better:
            notes.append(f"For {langs}, quality is no better than {fit.rival or 'chance'}, beyond noise.")
    headers = ["languages", "labelled", "features", "AUC", "best other scorer", "kappa with people", "between people"]
    return Grid("The learned scorer quality", headers, rows, notes)
