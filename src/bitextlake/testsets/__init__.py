"""Builds test sets from a pool of sentences, by the method of CCEval (Lou et al. 2023)."""
