"""Measurements of pairs, and the rules that turn them into reasons."""
