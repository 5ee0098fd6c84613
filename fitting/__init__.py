"""Fits the network that the scorers `alignment` and `quality` ship with."""
