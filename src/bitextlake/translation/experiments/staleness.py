"""Which experiments rest on scores or corpora that have changed."""

from bitextlake.lake.state import State


def stale_experiments(state: State) -> list[str]:
    """A sentence about each."""
    stale = [made for made in state.of_table("experiments") if made.stale]
    return [
        f"The scores or corpora behind the experiment {m.key[1]} ({m.key[2]}) have changed. Run it again."
        for m in stale
    ]
