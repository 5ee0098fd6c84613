"""The language of a column, from a sample of it."""

from collections import Counter
from collections.abc import Sequence

from bitextlake.base.languages import Direction
from bitextlake.text.lid.cld2 import likeliest
from bitextlake.text.lid.identifier import close_languages

_SAMPLE = 200
_CERTAIN_SHARE = 0.8


def _is_in(votes: Counter[str], code: str) -> bool:
    return sum(votes[member] for member in close_languages(code)) > _CERTAIN_SHARE * votes.total()


def _votes(cells: Sequence[str]) -> Counter[str]:
    return Counter(filter(None, (likeliest(cell[:1000]) for cell in cells[:_SAMPLE])))


def clear_language(cells: Sequence[str], expected: Sequence[str]) -> str:
    """The language that a column is clearly in, or else "". An expected one stands for those close to it."""
    votes = _votes(cells)
    return next((code for code in (*expected, *votes) if _is_in(votes, code)), "")


def looks_swapped(sources: Sequence[str], targets: Sequence[str], langs: Direction) -> bool:
    """Whether a column is clearly in the other's language, and neither is at all in its own."""
    if langs.target in close_languages(langs.source):
        return False
    sides = [(_votes(sources), langs.source, langs.target), (_votes(targets), langs.target, langs.source)]
    in_the_others = any(_is_in(votes, other) for votes, _, other in sides)
    return in_the_others and all(votes[own] <= (1 - _CERTAIN_SHARE) * votes.total() for votes, own, _ in sides)


def columns_in(columns: Sequence[Sequence[str]], langs: Direction) -> tuple[int, int] | None:
    """The source column and the target column, if exactly one is clearly in each language."""
    votes = list(map(_votes, columns))
    sources, targets = (
        [at for at, column in enumerate(votes) if _is_in(column, code)] for code in (langs.source, langs.target)
    )
    if not len(sources) == len(targets) == 1 or sources == targets:
        return None
    # An earlier column that is too short to tell may be the text, and the later one a remark on it.
    return (sources[0], targets[0]) if all(votes[: max(sources + targets)]) else None
