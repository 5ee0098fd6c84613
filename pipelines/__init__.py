"""Pipelines that `bitextlake run NAME` knows by name."""
