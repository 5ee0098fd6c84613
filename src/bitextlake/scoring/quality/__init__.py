"""The models that `audit fit` learns from the user's labels, for the scorer `quality`."""
