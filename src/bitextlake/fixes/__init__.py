"""Repairs of damaged text, which run at ingest."""
