"""Spark profiles and the language table."""
