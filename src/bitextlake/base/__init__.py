"""What every layer uses: errors, languages, option types, progress, table definitions and fingerprints."""
