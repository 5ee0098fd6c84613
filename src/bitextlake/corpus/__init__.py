"""Corpora, their verdicts and scores, test sets, and the choice of pairs."""
