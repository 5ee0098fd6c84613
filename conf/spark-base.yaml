# Defaults for every session. A setting given to spark-submit or in spark-defaults.conf wins.
spark.sql.catalog.spark_catalog: org.apache.spark.sql.delta.catalog.DeltaCatalog
spark.sql.session.timeZone: UTC
# Lists of ids are joined to text. Broadcasting them keeps the text out of the shuffle.
spark.sql.autoBroadcastJoinThreshold: 32m
# Joins are on ids and hashes, in no useful order. Hash tables spare them the sorting.
spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold: 64m
spark.sql.adaptive.forceOptimizeSkewedJoin: true
# A task writes to one corpus at a time. Without this, it would first sort all its rows by corpus.
spark.sql.maxConcurrentOutputFileWriters: 4
# No session adds classes of its own, and isolation would recompile generated code for each of Delta's.
spark.sql.artifact.isolation.enabled: false
# Otherwise every hash table starts with up to 64 MB.
spark.buffer.pageSize: 4m
# These two cost each query more than running it on a small corpus.
spark.python.sql.dataFrameDebugging.enabled: false
spark.sql.ui.explainMode: simple
