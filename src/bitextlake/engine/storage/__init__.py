"""Files on a local disk, S3, Google Cloud Storage, Azure and HDFS, for the driver and the workers alike."""
