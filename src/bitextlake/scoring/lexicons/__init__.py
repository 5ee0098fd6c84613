"""The lake's lexicons."""
