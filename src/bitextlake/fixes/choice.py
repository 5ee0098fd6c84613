"""The fixes that were chosen for a file, as the executors get them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.engine.plugins import Plugin
from bitextlake.fixes.custom import Rewrite, Substitution, rewrites_in
from bitextlake.fixes.repairing import Repaired, repairer
from bitextlake.text.buffers import mask
from bitextlake.text.normalise import PROFILES


@dataclass(frozen=True)
class FixChoice:
    """The fixes of `names` run on every side, and those of `if_needed` on the sides that show the need."""

    profile: str = "safe"
    names: tuple[str, ...] = ()
    if_needed: tuple[str, ...] = ()
    substitutions: tuple[tuple[str, Substitution], ...] = ()
    plugins: tuple[Plugin, ...] = ()

    def needed_by(self, sample: pa.Array, language: str) -> list[str]:
        """Those of `if_needed` that a side needs, by some of its lines as they were read."""
        texts = repairer(language, self.names, self.profile).apply(sample).texts
        texts, fixes = texts.filter(pc.not_equal(texts, "")), repairer(language, self.if_needed).fixes
        return [fix.name for fix in fixes if len(texts) and fix.is_needed(texts)]

    def apply(self, raw: pa.Array, language: str, needed: Sequence[str] = ()) -> Repaired:
        texts, changed_by = repairer(language, (*self.names, *needed), self.profile).apply(raw)
        for name, rewrite in self._rewrites().items():
            # An empty side stays empty, also where a pattern matches the empty string.
            new = PROFILES[self.profile].apply(pc.if_else(pc.equal(texts, ""), texts, rewrite(texts, language)))
            texts, changed_by[name] = new, mask(pc.not_equal(new, texts))
        return Repaired(texts, changed_by)

    def _rewrites(self) -> dict[str, Rewrite]:
        return dict([*self.substitutions, *(item for plugin in self.plugins for item in rewrites_in(plugin).items())])
