"""A driver on a cluster whose GPUs exist only for Spark. It prints what happened as JSON."""

import json
import sys
from pathlib import Path

from pyspark import TaskContext

from bitextlake.engine.session import session
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.options import ModelOptions
from bitextlake.translation.training.options import TrainerOptions
from bitextlake.translation.training.recipe import Recipe
from tests.conftest import Workspace
from tests.translation.training import toy

placement = Placement.chosen(ModelOptions())


def choose(_):
    import ctranslate2

    real, ctranslate2.get_cuda_device_count = ctranslate2.get_cuda_device_count, lambda: 8
    try:
        marian = Recipe.of(TrainerOptions(dev="dev"), 0, "safe").arguments(placement.gpus_of_task(0, 1), 1)
        given = {"marian": marian[marian.index("--devices") + 1], "fitted": "--mini-batch-fit" in marian}
        return [TaskContext.get().resources()["gpu"].addresses, placement.arguments() | given]
    finally:
        ctranslate2.get_cuda_device_count = real


work = Workspace(Path.cwd())
found = {"tasks": session().sparkContext.parallelize(range(8), 8).map(choose).collect()}
work.run("ingest web.tsv --langs en-de --corpus web")
found["absent"] = work.refusal("score --scorer labse --precision float32 --model", sys.argv[1])
work.run("score --scorer labse --precision float32 --device cpu --model", sys.argv[1])
train = f"train --langs en-de --dev dev --system base --epochs 1 {toy.OPTIONS}"
work.run("ingest --langs en-de --corpus dev --role test", work.write("dev.tsv", toy.pairs(3, 0)))
found["training"] = work.refusal(train)
work.run(f"{train} --device cpu")
found["translating"] = work.refusal("evaluate --testset dev --system base")
work.run("evaluate --testset dev --system base --device cpu --metric bleu")
print(json.dumps(found))
