"""Mines a corpus from two collections of documents."""
