"""The values of numbers with scale words: 3.5 million, 2 to 3 million, 1億2000万."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from bitextlake.checks.numbers.values import Number, converted, number, rounded

_MAX_JOINER = len(" and ")
_MAX_TERMS = 6


class Term(NamedTuple):
    """A number as it reads without its scale words, and the powers of ten that each of those may mean."""

    gap: str
    """The text since the last term."""
    bare: Number
    powers: Sequence[set[int]]


def scaled(terms: Sequence[Term], max_gap: int) -> list[Number]:
    """One number for each term. Those of a compound all have its value."""
    numbers = []
    for start, end in _compounds(terms):
        group = terms[start:end]
        totals = _totals(group) if len(group) > 1 else set()
        is_certain = all(not term.gap or (term.gap == " " and term.powers) for term in group[1:])
        for term in group:
            values = _values(term.bare, term.powers)
            if totals and is_certain and not all(0 in powers for powers in group[0].powers):
                values = set()
            if not term.powers and end < len(terms) and terms[end].powers and len(terms[end].gap) <= max_gap:
                values |= _values(term.bare, terms[end].powers)  # The start of a range.
            numbers.append(_number(term.bare, bool(term.powers), frozenset(values | totals)))
    return numbers


def _values(bare: Number, powers: Sequence[set[int]]) -> set[float]:
    if not powers:
        return set(bare.values)
    return {rounded(value * 10 ** sum(choice)) for value in bare.values for choice in product(*powers)}


@lru_cache(2**12)
def _number(bare: Number, has_scale: bool, values: frozenset[float]) -> Number:
    if values == bare.values:
        return bare
    # The other side may have any scale word that we don't know.
    quotients = [value / 10**power for value in values for power in range(3, 14)]
    hints = {rounded(hint) for hint in quotients if 1 <= hint < 100_000} | bare.values
    spans = converted(values, bare.unit)
    if has_scale and len(bare.digits.strip("0")) > 1:  # 1.2 million may have been rounded.
        half = 0.5 / 10 ** (len(bare.digits) - len(str(int(bare.pieces[0]))) - 1) if bare.pieces else 0.5
        share = half / (max(bare.values) or 1)
        spans += [(value * (1 - share), value * (1 + share)) for value in values - bare.values]
    result = number(bare.digits, values, hints, is_bare=False, spans=spans, unit=bare.unit)
    if bare.values <= values:  # The word may be no scale word.
        return result._replace(
            wants=result.wants | bare.wants, offers=result.offers | bare.offers, spans=result.spans + bare.spans
        )
    return result


def _compounds(terms: Sequence[Term]) -> Iterator[tuple[int, int]]:
    start = 0
    for end in range(1, len(terms) + 1):
        if end == len(terms) or end - start == _MAX_TERMS or not _continues(terms[end - 1], terms[end]):
            yield start, end
            start = end


def _continues(last: Term, term: Term) -> bool:
    if not last.powers or len(term.gap) > _MAX_JOINER:
        return False
    limit, power = max(last.powers[-1]), max(term.powers[0]) if term.powers else 0
    # A greater word multiplies all that came before it, as in 2 mil 500 millones.
    is_greater = power > limit and not term.gap.strip()
    return bool(min(term.bare.values) * 10 ** (0 if is_greater else power) < 10**limit)


def _totals(terms: Sequence[Term]) -> set[float]:
    done: list[tuple[float, int]] = []
    for term in terms:
        value, reached = max(term.bare.values), 0
        for power in map(max, term.powers):
            while done and done[-1][1] < power:
                value += done.pop()[0]
            value, reached = value * 10**power, reached + power
        done.append((value, reached))
    totals = {sum(value for value, _ in done)}
    if not terms[-1].powers and not terms[-1].gap and len(terms[-1].bare.digits) == 1:  # 1万2 is 12,000.
        totals.add(sum(value for value, _ in done[:-1]) + done[-1][0] * 10 ** (done[-2][1] - 1))
    return set(map(rounded, totals))
