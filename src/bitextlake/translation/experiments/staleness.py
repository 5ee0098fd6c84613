"""Which experiments rest on scores or corpora that have changed."""

from bitextlake.lake.view import LakeView
from bitextlake.translation.tables import EXPERIMENTS


def stale_experiments(lake: LakeView) -> list[str]:
    """A sentence about each."""
    return [
        f"The scores or corpora behind the experiment {key.experiment} ({key.direction}) have changed. Run it again."
        for key in (experiment.key for experiment in lake.all(EXPERIMENTS) if experiment.stale)
    ]
