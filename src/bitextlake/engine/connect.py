"""A Spark Connect server. Its executors need this package, and must reach the lake at the same address."""

import hashlib
import pickle
import tempfile
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from bitextlake.base.resources import conf
from bitextlake.engine.base import Inline, Shipped, Value
from bitextlake.engine.spark import ShippedFile, Spark
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.engine.storage.location import Location

_INLINE_BYTES = 2**18


@dataclass(frozen=True)
class _InFile:
    file: ShippedFile

    @property
    def value(self) -> Any:
        return _unpickled(self.file.value)


@lru_cache(maxsize=8)
def _unpickled(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


class Connect(Spark):
    is_local = False

    def __init__(self) -> None:
        session = SparkSession.builder.getOrCreate()
        super().__init__(session, keeps_partitions=session.conf.get("spark.sql.shuffle.partitions") != "200")
        for name, value in conf("spark-base").items():
            try:
                session.conf.set(name, value)
            except PySparkException:  # The server's owner decides which settings a client may change.
                continue

    @cached_property
    def cores(self) -> int:
        """Spark cuts a range into as many partitions as it has cores."""
        [[last]] = self.session.range(100_000).select(F.spark_partition_id().alias("n")).agg(F.max("n")).collect()
        return int(last) + 1

    def broadcast(self, value: Value) -> Shipped[Value]:
        content = cloudpickle.dumps(value)
        if len(content) <= _INLINE_BYTES:
            return Inline(value)
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            return _InFile(self.ship_file(Path(file.name), hashlib.sha256(content).hexdigest()))

    def _add_file(self, path: Path) -> None:
        self.session.addArtifact(str(path), file=True)

    def _reaches(self, location: Location) -> bool:
        """The server's credentials for a remote store need not be the user's, so the workers read those files."""
        return isinstance(location, LocalLocation)

    def cancel(self) -> None:
        self.session.interruptAll()
