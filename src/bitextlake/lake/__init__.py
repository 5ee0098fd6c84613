"""Delta tables, cut into slices that are replaced atomically."""
