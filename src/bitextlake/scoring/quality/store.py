"""The table `quality_models`."""

from bitextlake.base.display import Grid
from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.scores import scores_of
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord, State


def find_model(state: State, lang_pair: str) -> SliceRecord:
    made = state.get("quality_models", (lang_pair,))
    if not made:
        raise UserError(f"{lang_pair} has no quality scorer. Run `bitextlake audit fit --langs {lang_pair}`.")
    return made


def held_out_scores(lake: Lake, corpus: Corpus, scorer: str) -> dict[str, float] | None:
    """By item: what the model behind a corpus's scores predicted for the items that it was not shown.

    None if another model has taken its place.
    """
    made = lake.state.get("quality_models", (corpus.lang_pair,))
    if not made or made.details["checksum"] != scores_of(lake.state, corpus)[scorer].details["predicted_by"]:
        return None
    return dict(lake.read("quality_models", [made.key]).select("held_out").collect()[0][0])


def fit_grid(models: list[SliceRecord]) -> Grid:
    rows: list[list[object]] = []
    notes = ["Its scores are predictions. AUC and kappa are for good against the rest, over five folds."]
    for made in models:
        found = made.details
        rival = found["rival"] and f"{found['rival']} {found['rival_auc']:.3f}"
        kappas = [None if found[name] is None else f"{found[name]:.2f}" for name in ("kappa", "human_kappa")]
        rows.append([made.key[0], found["items"], ", ".join(found["features"]), f"{found['auc']:.3f}", rival, *kappas])
        if found["unmatched"]:
            notes.append(f"For {made.key[0]}, not compared for lack of some scores: {', '.join(found['unmatched'])}.")
        if not found["is_better"]:
            notes.append(f"For {made.key[0]}, quality is no better than {found['rival'] or 'chance'}, beyond noise.")
    headers = ["languages", "labelled", "features", "AUC", "best other scorer", "kappa with people", "between people"]
    return Grid("The learned scorer quality", headers, rows, notes)
