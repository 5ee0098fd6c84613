"""The HTML report. Each module of `sections` adds a part to it."""
