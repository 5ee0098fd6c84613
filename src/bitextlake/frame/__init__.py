"""The job mechanism: options, discovery, pipelines, running and reporting."""
