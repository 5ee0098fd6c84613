"""Measures of translation quality, and their bootstrap."""
