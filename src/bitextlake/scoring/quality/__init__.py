"""The scorer `quality`, which is learned from human labels and predicts them."""
