"""A pair's id: the ordinal of its file in the high bits, and its line in the low ones."""

LINE_BITS = 40
MAX_LINE = 2**LINE_BITS - 1


def pair_id(ordinal: int, line: int) -> int:
    return (ordinal << LINE_BITS) + line
