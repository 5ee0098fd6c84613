"""The forms in which a text is compared with test data, so that neither damage nor its repair hides a match."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Use, shipped_fixes
from bitextlake.fixes.repairing import names_of, repairer
from bitextlake.methods.dedup.letters import letter_counts
from bitextlake.text.buffers import Array, mask
from bitextlake.text.keys import keys
from bitextlake.text.normalise import PROFILES

_MARKUP = r"(?i)< ?/? ?[a-z][^<>]*>|& ?(quot|apos|amp|lt|gt) ?;|##AT##|-[lr][rsc]b-"
"""Tags, and what tokenisers leave of entities, hyphens and brackets. Their letters are not those of the sentence."""
_SURE_LETTERS = 80
"""A longer line nearly always shows its damage, or has so little that it stays similar."""


class Form(NamedTuple):
    """Some rows of an array of texts, written in another way."""

    rows: Array
    texts: pa.Array

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        return cls(np.arange(len(texts)), texts)

    def where(self, flags: Array) -> Self:
        return type(self)(self.rows[flags], self.texts.filter(flags))


class Texts(NamedTuple):
    """Normalised texts of one language. `raw` has those that were read otherwise, and null for the rest.

    `fixes` is null where no fix changed the text. Without it, any raw text may have been rewritten.
    """

    language: str
    texts: pa.Array
    raw: pa.Array | None = None
    fixes: pa.Array | None = None

    @staticmethod
    def columns(sides: Sequence[str], available: Sequence[str]) -> list[str]:
        """Those of a table's columns that `in_batch` reads."""
        return [name for side in sides for name in _columns_of(side) if name in available]

    @classmethod
    def in_batch(cls, batch: pa.RecordBatch, side: str, language: str) -> Self:
        return cls(language, *(batch[name] if name in batch.column_names else None for name in _columns_of(side)))

    def other_forms(self, is_safe: bool) -> Iterator[Form]:
        """As read, repaired and without markup. `is_safe` says that the profile `safe` normalised the texts."""
        stored = Form.of(self.texts)
        yield from _bare(stored)
        for form in self._as_read_and_repaired(stored, is_safe):
            if form.rows.size:
                yield from (form, *_bare(form))

    def _as_read_and_repaired(self, stored: Form, is_safe: bool) -> Iterator[Form]:
        yield _repaired(stored, self.language)
        if not is_safe:  # The other profile repairs nothing, so an entity or a decomposed accent would hide a match.
            yield from _tidied(stored, self.language)
        if self.raw is None:
            return
        raw = Form.of(self.raw).where(mask(self.raw.is_valid()))
        if is_safe and self.fixes is not None:
            is_fixed = mask(self.fixes.is_valid())[raw.rows]
            # Normalising drops control characters, which may be the letters of another code page.
            early = [name for name in names_of(Use.ALWAYS) if shipped_fixes()[name].reads_raw_text]
            yield _repaired(raw.where(~is_fixed), self.language, early)
            raw = raw.where(is_fixed)
        if raw.rows.size:
            yield from (raw, _repaired(raw, self.language), *_tidied(raw, self.language))


def _columns_of(side: str) -> tuple[str, str, str]:
    return side, f"raw_{side}", f"{side}_fixes"


def _bare(form: Form) -> Iterator[Form]:
    if (marked := form.where(has_markup(form.texts))).rows.size:
        yield Form(marked.rows, without_markup(marked.texts))


def _tidied(form: Form, language: str) -> tuple[Form, Form]:
    """The texts that `safe` changes, without the fixes and with them."""
    tidy = PROFILES["safe"].apply(form.texts)
    changed = Form(form.rows, tidy).where(mask(pc.not_equal(tidy, form.texts)))
    return changed, _repaired(changed, language)


def _repaired(form: Form, language: str, suspected_by: Collection[str] | None = None) -> Form:
    """The texts that those fixes suspect, after all that always run."""
    always = names_of(Use.ALWAYS)
    form = form.where(repairer(language, always if suspected_by is None else suspected_by).may_change(form.texts))
    return Form(form.rows, repairer(language, always).apply(form.texts).texts) if form.rows.size else form


def editions(lines: pa.Array, language: str, context: int) -> Iterator[Form]:
    """Test lines as the built-in fixes would store them in a corpus: by default, and with each that runs on request.

    An edition has the lines whose letters are new in it, and those within `context` letters of one. The last has the
    other readings of short lines, in which a fix may not dare to see damage.
    """
    always, defaults = names_of(Use.ALWAYS), names_of(Use.ALWAYS, Use.IF_NEEDED)
    requested = [[*defaults, fix.name] for fix in repairer(language, names_of(Use.ON_REQUEST)).fixes]
    known = [keys(PROFILES["safe"].apply(lines))]
    for names in (always, defaults, *requested):
        texts = repairer(language, names).apply(lines).texts
        own = keys(texts)
        is_new = np.all([mask(pc.not_equal(own, earlier)) for earlier in known], axis=0)
        if is_new.any():
            known.append(own)
            yield Form.of(texts).where(_is_near(is_new, letter_counts(own), context))
    if readings := _other_readings(Form.of(lines).where(letter_counts(known[0]) < _SURE_LETTERS), language):
        rows, texts = zip(*readings, strict=True)
        yield Form(np.array(rows), pa.array(texts, lines.type))


def _other_readings(form: Form, language: str) -> list[tuple[int, str]]:
    fixes = repairer(language, names_of(Use.ALWAYS)).fixes
    lines = zip(form.rows.tolist(), form.texts.to_pylist(), strict=True)
    found = (
        (row, other) for row, line in lines for fix in fixes for other in fix.other_readings(line) if other != line
    )
    return list(dict.fromkeys(found))


def _is_near(chosen: Array, lengths: Array, reach: int) -> Array:
    """Which lines of a running text are fewer than `reach` letters from a chosen one."""
    ends = np.cumsum(lengths)
    starts = ends - lengths
    begun = np.searchsorted(starts[chosen], ends + reach)
    return np.asarray(begun > np.searchsorted(ends[chosen], starts - reach, "right"))


def has_markup(texts: pa.Array) -> Array:
    return mask(pc.match_substring_regex(texts, _MARKUP))


def without_markup(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, _MARKUP, " ")
