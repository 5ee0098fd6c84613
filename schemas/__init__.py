"""One SQL file per table: its only definition."""
