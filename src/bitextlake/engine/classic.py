"""Spark with the driver's JVM beside this process: a local one, or a cluster's under spark-submit."""

from functools import cached_property
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import Broadcast

from bitextlake.engine.base import Shipped, Value
from bitextlake.engine.launch import is_local_master, start_session
from bitextlake.engine.spark import Spark
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.engine.storage.location import Location


class Classic(Spark):
    def __init__(self, settings: dict[str, str], with_delta: bool) -> None:
        session, given = start_session(settings, with_delta)
        super().__init__(session, keeps_partitions="spark.sql.shuffle.partitions" in given)
        self._context = session.sparkContext
        self.is_local = is_local_master(str(self._context.master))

    @property
    def cores(self) -> int:
        return self._context.defaultParallelism

    def broadcast(self, value: Value) -> Broadcast[Value]:
        return self._context.broadcast(value)

    def release(self, shipped: Shipped[Value]) -> None:
        if isinstance(shipped, Broadcast):
            shipped.destroy()

    def _add_file(self, path: Path) -> None:
        self._context.addFile(path.as_uri())

    def _reaches(self, location: Location) -> bool:
        """A local Spark leaves remote files to the workers, who have the user's credentials for them.

        On a cluster, Hadoop's connector for the storage is used if it is installed.
        """
        context: Any = self._context
        if isinstance(location, LocalLocation):
            return location.path.isascii() or self._has_unicode_paths
        try:
            scheme, settings = location.uri.partition(":")[0], context._jsc.hadoopConfiguration()
            context._jvm.org.apache.hadoop.fs.FileSystem.getFileSystemClass(scheme, settings)
        except Py4JJavaError:
            return False
        return not self.is_local

    @cached_property
    def _has_unicode_paths(self) -> bool:
        """The JVM takes the encoding of file names from the locale, and cron's is ASCII."""
        context: Any = self._context
        return bool(context._jvm.System.getProperty("sun.jnu.encoding") == "UTF-8")

    def can_read_delta(self, location: Location) -> bool:
        return "DeltaSparkSessionExtension" in (self.setting("spark.sql.extensions") or "") and self._reaches(location)

    def progress(self) -> str:
        tracker = self._context.statusTracker()
        stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
        return ", ".join(f"stage {s.stageId}: {s.numCompletedTasks}/{s.numTasks} tasks" for s in stages)

    def cancel(self) -> None:
        self._context.cancelAllJobs()
