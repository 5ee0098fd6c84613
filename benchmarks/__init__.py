"""Speed, as ratios to peers in the same run. See docs/reference/benchmarks.md."""
