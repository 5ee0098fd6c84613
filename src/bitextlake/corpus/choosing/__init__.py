"""Choosing pairs, for an export or for training."""
