"""How much of one corpus is in another."""
