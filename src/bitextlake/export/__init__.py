"""From kept pairs to training files."""
