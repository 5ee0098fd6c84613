"""Keeps keys out of URIs, and so out of `runs` and the logs."""

import re

from bitextlake.errors import UserError


def without_credentials(path: str) -> str:
    if re.match(r"[a-z][a-z0-9+.-]+://[^/@]*:[^@]*@", path):
        raise UserError("A URI must not hold a password or key. Give credentials in Spark's configuration.")
    return path
