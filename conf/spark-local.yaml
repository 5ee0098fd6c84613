# Added when the master is local[...].
spark.driver.host: 127.0.0.1
spark.driver.bindAddress: 127.0.0.1
spark.ui.enabled: false
spark.sql.shuffle.partitions: 8
spark.databricks.delta.snapshotPartitions: 1
# What is shuffled is mostly hashes, which do not compress, and it does not leave the machine.
spark.shuffle.compress: false
