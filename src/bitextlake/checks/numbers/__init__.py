"""Whether the numbers of two sides disagree."""

from bitextlake.checks.numbers.screening import numbers_differ

__all__ = ["numbers_differ"]
