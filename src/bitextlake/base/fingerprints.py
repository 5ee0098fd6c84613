"""Fingerprints, by which the lake tells whether a result is still current."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """The same for the same JSON values, in every release."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
