"""Readers and writers of corpus files. None needs Spark."""
