"""A driver on a cluster whose GPUs exist only for Spark. It prints what happened as JSON."""

import json
import sys
from pathlib import Path

from pyspark import TaskContext

from bitextlake.models.devices import Placement
from bitextlake.models.options import ModelOptions
from bitextlake.spark.session import session
from tests.conftest import Workspace

placement = Placement.chosen(ModelOptions())


def choose(_):
    import ctranslate2

    real, ctranslate2.get_cuda_device_count = ctranslate2.get_cuda_device_count, lambda: 8
    try:
        return [TaskContext.get().resources()["gpu"].addresses, placement.arguments()]
    finally:
        ctranslate2.get_cuda_device_count = real


work = Workspace(Path.cwd())
found = {"tasks": session().sparkContext.parallelize(range(8), 8).map(choose).collect()}
work.run("ingest web.tsv --langs en-de --corpus web")
found["absent"] = work.refusal("score --scorer labse --precision float32 --model", sys.argv[1])
work.run("score --scorer labse --precision float32 --device cpu --model", sys.argv[1])
print(json.dumps(found))
