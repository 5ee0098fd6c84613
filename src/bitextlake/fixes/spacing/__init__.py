"""Where the spaces of ordinary text belong, for the fixes that take out those of a tokeniser."""
