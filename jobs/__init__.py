"""One file per job. Jobs are discovered; nothing imports one by name."""
