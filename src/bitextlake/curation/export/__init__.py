"""From chosen pairs to training files."""
