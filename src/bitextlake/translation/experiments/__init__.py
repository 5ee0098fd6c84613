"""Grids of systems that are trained and scored alike."""
