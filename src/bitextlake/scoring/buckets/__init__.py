"""Intervals of a score, and what each adds to a vocabulary."""
