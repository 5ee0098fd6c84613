"""Phrase-based systems in the lake."""
