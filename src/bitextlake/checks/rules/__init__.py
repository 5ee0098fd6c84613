"""The built-in rules: from a pair's measurements and thresholds to a reason."""
