"""Delta tables, cut into slices, and the runner that makes them. Nothing here knows what a corpus is."""
