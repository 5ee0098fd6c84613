"""Fixes without a lake, and NTREX to try them on."""

import gzip
from functools import cache

import pyarrow as pa

from bitextlake.fixes.fix import Use
from bitextlake.fixes.repairing import names_of, repairer


def fixed(texts, language, *further):
    """As `ingest` would store them: with the fixes that always run, and those named."""
    names = [*names_of(Use.ALWAYS), *further]
    return repairer(language, names).apply(pa.array(texts, pa.string())).texts.to_pylist()


@cache
def ntrex(data, name):
    """The lines of one language, such as `ron` or `srp-Latn`, as published."""
    [file] = data.glob(f"ntrex/*.{name}.txt.gz")
    return gzip.decompress(file.read_bytes()).decode().removesuffix("\r\n").split("\r\n")
