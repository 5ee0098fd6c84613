"""Trains translation systems on pairs from the lake."""
