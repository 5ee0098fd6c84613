"""Runs systems on test sets, and stores their translations and scores."""
