"""Normalisation and keys. Nothing here needs Spark."""
