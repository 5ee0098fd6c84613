"""The command line and pipelines: options, discovery, and running a command's jobs."""
