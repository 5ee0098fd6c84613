"""The scorers that come with bitextlake. Each class here that is a `ShippedScorer` is one."""
