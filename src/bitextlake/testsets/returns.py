"""Checks that translators' files are complete and aligned, and makes references of them."""

from collections.abc import Iterable, Sequence

import numpy as np

from bitextlake.base.errors import UserError
from bitextlake.base.progress import note
from bitextlake.methods.models.translator import Translation
from bitextlake.testsets.handover import Returned
from bitextlake.text.normalise import safe
from bitextlake.text.slips import log_lengths, slipped
from bitextlake.translation.evaluation.flags import flag

_LEAST_TO_CORRELATE = 30
_LEAST_CORRELATION = 0.35


def references_from(
    files: Sequence[Iterable[Returned]], sources: Sequence[str], held: Sequence[list[str]] = ()
) -> list[list[str]]:
    """Files that are each complete are as many references. Otherwise they are the parts of one.

    With references that are `held`, the files change some lines of the first.
    """
    parts = [_by_line(file, sources) for file in files]
    if held or not all(len(part) == len(sources) for part in parts):
        merged: dict[int, Returned] = {}
        for line, found in (item for part in parts for item in part.items()):
            if merged.setdefault(line, found).translation != found.translation:
                raise UserError(f"{merged[line].where} and {found.where} translate line {line} differently.")
        if held:
            return [[merged[at].translation if at in merged else text for at, text in enumerate(held[0], 1)], *held[1:]]
        if missing := sorted(set(range(1, len(sources) + 1)) - set(merged)):
            raise UserError(f"The translation is not complete. These lines have none: {some(missing)}.")
        parts = [merged]
    return [[part[line].translation for line in range(1, len(sources) + 1)] for part in parts]


def _by_line(rows: Iterable[Returned], sources: Sequence[str]) -> dict[int, Returned]:
    lines, found, seen = {str(line): line for line in range(1, len(sources) + 1)}, {}, set()
    for row in rows:
        if not (line := lines.get(row.id)):
            raise UserError(f"{row.where} has the id {row.id[:20]!r}, which the set does not have.")
        if line in seen:
            raise UserError(f"{row.where} has the id {line} a second time.")
        if row.source is not None and safe(row.source) != sources[line - 1]:
            raise UserError(
                f"{row.where} has another source than line {line}. Was it edited, or sorted without its id?"
            )
        seen.add(line)
        if text := " ".join(filter(None, map(str.strip, row.translation.splitlines()))):
            found[line] = row._replace(translation=text)
    return found


def some(lines: Sequence[int]) -> str:
    return ", ".join(map(str, lines[:10])) + (f" and {len(lines) - 10:,} more" if len(lines) > 10 else "")


def check_translations(sources: Sequence[str], texts: Sequence[str], language: str) -> None:
    """Refuses copies of the source, a file in another language, and a stretch of lines that has slipped."""
    advice = "If that is as it should be, give --no-check."
    if copies := [at for at, (source, text) in enumerate(zip(sources, texts, strict=True), 1) if safe(text) == source]:
        raise UserError(f"These lines are still the source: {some(copies)}. {advice}")
    wrong = np.flatnonzero(flag(sources, [Translation(text, False) for text in texts], language)["wrong_language"]) + 1
    if len(wrong) > len(texts) / 2:
        raise UserError(f"Most of the translations are not in {language}. {advice}")
    if len(wrong):
        note(f"Warning: these lines do not look like {language}: {some(wrong.tolist())}.")
    if len(texts) >= _LEAST_TO_CORRELATE and np.corrcoef(log_lengths(sources, texts))[0, 1] < _LEAST_CORRELATION:
        raise UserError(
            f"The lengths of the lines bear no relation to the set's. Is it the right file, in order? {advice}"
        )
    if stretch := slipped(sources, texts):
        raise UserError(
            f"From about line {stretch[0]} to {stretch[1]}, the lengths fit those of neighbouring lines. {advice}"
        )
