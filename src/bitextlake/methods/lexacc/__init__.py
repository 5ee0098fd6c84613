"""The LEXACC measure of how well two sentences translate each other."""
