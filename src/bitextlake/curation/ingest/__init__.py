"""From input files to rows of `pairs` and `rejects`."""
