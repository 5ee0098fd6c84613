"""Checks that this machine can run Spark, before Spark fails to."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from bitextlake.base.errors import UserError

OLDEST_SPARK = (3, 5)
OLDEST_JAVA = 17

_INSTALL_JAVA = (
    "Install Java 17 or 21 (Debian and Ubuntu: apt install openjdk-17-jre-headless; "
    "macOS: brew install openjdk@17), and put it on PATH or point JAVA_HOME at it."
)


def find_java() -> Path:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    if not java:
        where = f"JAVA_HOME is {home}, which has no bin/java" if home else "there is no java on PATH"
        raise UserError(f"Spark needs Java, but {where}. {_INSTALL_JAVA}")
    return Path(java)


def check_java() -> None:
    """Refuses a missing or old Java."""
    java = find_java()
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace").stderr
    release = re.search(r'version "(?:1\.)?(\d+)', banner)
    if not release:
        raise UserError(f"{java} does not run: {banner.strip()[:200]} {_INSTALL_JAVA}")
    if int(release[1]) < OLDEST_JAVA:
        raise UserError(f"{java} is Java {release[1]}, which is too old for Spark. {_INSTALL_JAVA}")


def check_spark(version: str, where: str) -> None:
    if [int(number) for number in version.split(".")[:2]] < list(OLDEST_SPARK):
        raise UserError(
            f"{where} is Spark {version}, but bitextlake needs Spark 3.5 or later. Unset SPARK_HOME to use the "
            "installed PySpark, or point it at a later Spark."
        )


def spark_in(home: Path) -> dict[str, str]:
    """The versions of "spark", "scala" and "hadoop" there. Refuses a folder that holds an old Spark, or none."""
    core = next(home.glob("jars/spark-core_*.jar"), None)
    if not core:
        raise UserError(f"SPARK_HOME is {home}, which holds no Spark. Unset it to use the installed PySpark.")
    scala, spark = core.stem.removeprefix("spark-core_").split("-", 1)
    check_spark(spark, f"SPARK_HOME ({home})")
    hadoop = "".join(jar.stem.removeprefix("hadoop-client-api-") for jar in home.glob("jars/hadoop-client-api-*.jar"))
    return {"spark": spark, "scala": scala, "hadoop": hadoop}
