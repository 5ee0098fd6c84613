"""Where a corpus's remembered settings are kept: in the state and, for reading, in each of its sources."""

from collections.abc import Mapping

from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.tables import PAIRS, Source
from bitextlake.lake.state import Settings, State

COLUMNS = ("src_col", "tgt_col", "score_col")
LAYOUT = (*COLUMNS, "header", "format", "encoding")
"""These describe files, and not a corpus."""
FIX_OPTIONS = ("fix", "no_fix", "fix_regex", "fix_plugin")
READING = (*LAYOUT, "profile", *FIX_OPTIONS, "mix_variants", "splits")

Changes = Mapping[CorpusKey, dict[str, Settings]]
"""For some corpora, the new settings of some commands."""


def remember(state: State, changes: Changes) -> None:
    for key, changed in changes.items():
        if (name := PAIRS.at(key)) in state.slices:
            state.settings[name] = state.settings.get(name, {}) | changed


def read_with(source: Source, saved: Settings) -> Settings:
    """A source records neither --no-splits nor where plug-ins lie, so those come from `saved`."""
    recorded = source.latest_settings.model_dump(include=set(READING), exclude_defaults=True)
    return recorded | {name: value for name, value in saved.items() if name in {"splits", "fix_plugin"}}
