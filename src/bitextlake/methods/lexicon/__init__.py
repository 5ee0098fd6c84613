"""Bilingual lexicons, and how they are learned."""
