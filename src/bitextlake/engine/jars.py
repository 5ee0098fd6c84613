"""Fetches jars once, with Spark's own resolver, so that its repository settings apply."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from filelock import FileLock

from bitextlake.base.errors import UserError
from bitextlake.base.progress import note
from bitextlake.engine.java import spark_in
from bitextlake.engine.machine import cache_folder

DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"

_DELTA_FOR_SPARK = {
    "3.5": "delta-spark_{scala}:3.3.3",
    "4.0": "delta-spark_4.0_{scala}:4.4.1",
    "4.1": "delta-spark_4.1_{scala}:4.4.1",
    "4.2": "delta-spark_4.2_{scala}:4.4.1",
}


@dataclass(frozen=True)
class Package:
    """A Maven artifact, and the groups of its jars that Spark lacks. Second copies of the others would break it."""

    coordinate: str
    groups: tuple[str, ...]


def delta_package(spark_home: Path) -> Package:
    versions = spark_in(spark_home)
    if not (artifact := _DELTA_FOR_SPARK.get(".".join(versions["spark"].split(".")[:2]))):
        raise UserError(f"This command needs delta-spark. Give the one for Spark {versions['spark']} with --packages.")
    return Package(f"io.delta:{artifact.format(**versions)}", ("io.delta", "io.unitycatalog"))


def s3_package(spark_home: Path) -> Package:
    groups = ("org.apache.hadoop_hadoop-aws", "software.amazon", "com.amazonaws", "org.wildfly")
    return Package(f"org.apache.hadoop:hadoop-aws:{spark_in(spark_home)['hadoop']}", groups)


def fetch(package: Package, spark_home: Path, log: IO[str]) -> list[Path]:
    """The package's jars, from the cache if they are there."""
    folder = cache_folder() / "jars" / package.coordinate.replace(":", "_")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "lock"):
            if not folder.exists():
                _download(package, folder, spark_home, log)
    return sorted(folder.glob("*.jar"))


def _download(package: Package, folder: Path, spark_home: Path, log: IO[str]) -> None:
    note(f"Fetching {package.coordinate}. This happens once.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        work = Path(temporary)
        (work / "nothing.py").touch()
        command = [str(spark_home / "bin" / "spark-submit"), "--master", "local", "--deploy-mode", "client"]
        command += ["--packages", package.coordinate, "--conf", f"spark.jars.ivy={work}"]
        resolved = subprocess.run([*command, str(work / "nothing.py")], stdout=log, stderr=log)
        if resolved.returncode:
            raise UserError(
                f"Could not fetch {package.coordinate}; see {log.name}. Behind a mirror, set "
                f"spark.jars.ivySettings in spark-defaults.conf. With no network, copy {folder} "
                "from a machine that has run bitextlake."
            )
        for jar in (work / "jars").iterdir():
            if not jar.name.startswith(package.groups):
                jar.unlink()
        (work / "jars").rename(folder)
