"""Lexicons: learned, imported and stored."""
