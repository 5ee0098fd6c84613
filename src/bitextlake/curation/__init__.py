"""The steps from raw files to a training file: ingest, check, dedup, overlap and export."""
