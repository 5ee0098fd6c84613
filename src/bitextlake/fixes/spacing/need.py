"""When a sample of a file's lines shows that a tokeniser has been over it."""

from bitextlake.text.buffers import Array

MIN_SHARE = 0.08
"""So that a file in which a tenth of the lines are damaged passes, whichever of its lines are drawn."""
MIN_LINES = 3
MIN_UNMISTAKABLE = 0.005
"""Of lines with a space that no writer makes. A few show that a detokeniser has done its work by halves."""


def has_unmistakable(flags: Array, lines: int) -> bool:
    """`flags` marks those of `lines` that have such a space."""
    return int(flags.sum()) >= max(MIN_LINES, MIN_UNMISTAKABLE * lines)


def shows_need(marks: Array, lines: int, overwhelming: int) -> bool:
    """`marks` has the number of needless spaces in each plainly damaged one of `lines`."""
    if len(marks) >= MIN_LINES:
        return len(marks) >= MIN_SHARE * lines
    return 2 * len(marks) >= lines and int(marks.sum()) >= overwhelming
