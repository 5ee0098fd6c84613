"""datatrove's four MinHash stages with its default settings, over JSON Lines. Prints the duplicates."""

import sys
from pathlib import Path

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup import MinhashDedupBuckets, MinhashDedupCluster, MinhashDedupFilter, MinhashDedupSignature
from datatrove.pipeline.dedup.minhash import MinhashConfig
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

documents, work = sys.argv[1:]
config = MinhashConfig()
stages = [
    (1, [JsonlReader(documents), MinhashDedupSignature(f"{work}/signatures", config)]),
    (config.num_buckets, [MinhashDedupBuckets(f"{work}/signatures", f"{work}/buckets", config=config)]),
    (1, [MinhashDedupCluster(f"{work}/buckets", f"{work}/remove", config)]),
    (1, [JsonlReader(documents), MinhashDedupFilter(f"{work}/remove"), JsonlWriter(f"{work}/kept", compression=None)]),
]
for number, (tasks, steps) in enumerate(stages):
    LocalPipelineExecutor(steps, tasks=tasks, workers=1, logging_dir=f"{work}/logs{number}").run()


def count(folder: str) -> int:
    return sum(file.read_bytes().count(b"\n") for file in Path(folder).iterdir())


print(count(documents) - count(f"{work}/kept"))
