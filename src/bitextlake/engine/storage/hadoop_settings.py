"""The settings that Spark would give Hadoop's clients, from which ours take addresses and credentials."""

import os
from pathlib import Path
from xml.etree import ElementTree

from bitextlake.base.errors import UserError
from bitextlake.engine.settings import spark_settings

_PREFIX = "spark.hadoop."


def hadoop_settings() -> dict[str, str]:
    """Those of core-site.xml, and over them Spark's `spark.hadoop.*`, without that prefix."""
    settings: dict[str, str] = {}
    for variable in ("HADOOP_CONF_DIR", "SPARK_CONF_DIR"):
        if (folder := os.environ.get(variable)) and (file := Path(folder, "core-site.xml")).is_file():
            settings |= _read_site(file)
    return settings | with_prefix(spark_settings(), _PREFIX)


def with_prefix(settings: dict[str, str], prefix: str) -> dict[str, str]:
    """The settings whose names start so, by the rest of their names."""
    return {name.removeprefix(prefix): value for name, value in settings.items() if name.startswith(prefix)}


def _read_site(file: Path) -> dict[str, str]:
    try:
        properties = ElementTree.parse(file).iter("property")
    except ElementTree.ParseError as error:
        raise UserError(f"{file} is not valid XML: {error}") from None
    return {each.findtext("name", "").strip(): each.findtext("value", "").strip() for each in properties}
