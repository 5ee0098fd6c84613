"""Parallel corpora in Delta tables, curated with Spark."""
