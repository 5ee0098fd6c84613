"""The lexicons that the scorer `alignment` learns from the lake, and their use."""
