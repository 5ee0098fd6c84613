"""The steps that score, bucket and mine pairs, and the scorers."""
