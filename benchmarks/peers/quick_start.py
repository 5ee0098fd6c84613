"""The steps of Delta's quick start, up to its first table."""

import sys

from delta import configure_spark_with_delta_pip
from pyspark.sql import SparkSession

builder = SparkSession.builder.config(
    map={
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    }
)
configure_spark_with_delta_pip(builder).getOrCreate().range(5).write.format("delta").save(sys.argv[1])
