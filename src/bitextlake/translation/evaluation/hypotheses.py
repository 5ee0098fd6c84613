"""Reads the translations of a test set that another system wrote to a file."""

from collections.abc import Callable, Sequence
from itertools import islice

from bitextlake.base.errors import UserError
from bitextlake.curation.ingest.whole import MAX_LINES
from bitextlake.formats.segments import Side, in_order_of, whole


def translations_in(side: Side, origin: str, test: str, lines: int, ids: Callable[[], Sequence[str]]) -> list[str]:
    """One for each of the test set's lines. Where both have ids, the order of the file does not matter.

    WMT's files also hold test suites, which are translated but have no reference, and so are not in the set.
    """
    segments = list(islice(whole(side), MAX_LINES + 1))
    if len(segments) > MAX_LINES:
        raise UserError(f"{origin} has over {MAX_LINES:,} lines, which no test set has.")
    wanted = ids() if any(segment.id for segment in segments) else []
    if wanted and (ordered := in_order_of(wanted, segments)):
        if None in ordered:
            raise UserError(f"{origin} lacks the segment {wanted[ordered.index(None)][:60]} of the test set {test}.")
        return [segment.text for segment in ordered if segment]
    if len(segments) != lines:
        segments = [segment for segment in segments if "testsuite" not in segment.meta]
    while len(segments) > lines and not segments[-1].text.strip():
        segments.pop()
    if len(segments) != lines:
        raise UserError(f"{origin} has {len(segments):,} lines, but the test set {test} has {lines:,}.")
    return [segment.text for segment in segments]
