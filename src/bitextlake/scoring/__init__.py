"""Scorers, and the scores of a corpus."""
