"""Judges whether two sides translate each other, and how well. docs/guides/alignment.md has the method."""
