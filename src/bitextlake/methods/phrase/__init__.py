"""Phrase-based translation: its tables, language model, decoder and tuning."""
