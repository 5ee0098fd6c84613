# Added when spark.executor.resource.gpu.amount is set. Without this, no task would be given one of the GPUs.
spark.task.resource.gpu.amount: 1
