"""Files on a local disk, or at any URI that Spark can reach."""
