"""How hard sentences are to translate, by a round trip through another language."""
