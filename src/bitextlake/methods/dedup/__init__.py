"""Exact, near and fuzzy duplicates."""
