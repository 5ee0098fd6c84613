"""`evaluate` and `difficulty` with t5-small on NTREX, against Transformers and bare CTranslate2.

    python -m benchmarks.translation NTREX evaluate|difficulty [--every 10]

All use a beam of 4 and every core. Transformers gets every tenth sentence, and its loading is not counted. Nor is
fetching and converting the models.
"""

import argparse
import gzip
import json
import shutil
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.measure import PEERS, bitextlake, measure
from bitextlake.base.display import table
from bitextlake.methods.models.conversion import TRANSLATOR, converted
from bitextlake.methods.models.options import BertScoreOptions

MODEL = "google-t5/t5-small"
PROMPTS = [f"translate English to {language}: " for language in ("German", "French", "Romanian")]

Timing = tuple[str, int, float]


def evaluate(run: Path, ntrex: Path, lines: int, sliced: int) -> list[Timing]:
    folder = converted(MODEL, "int8", TRANSLATOR)
    steps = [{"testset add": {"source": str(ntrex), "pivot": "en", "testset": "ntrex"}}]
    (run / "p.yaml").write_text(json.dumps({"steps": [*steps, {"evaluate": {"testset": "ntrex", "system": MODEL}}]}))
    ours = measure(bitextlake("run", "p.yaml", "--json"), run / "log")
    job = json.loads(ours.output)["jobs"][-1]
    began, ended = (datetime.fromisoformat(job[name]) for name in ("started_at", "finished_at"))
    bare = measure([sys.executable, PEERS / "bare_ctranslate2.py", folder, "all.txt", *PROMPTS], run / "log")
    theirs = measure([sys.executable, PEERS / "generate.py", MODEL, "slice.txt", *PROMPTS], run / "log")
    return [
        ("evaluate, once Spark has started", 3 * lines, (ended - began).total_seconds()),
        ("with Spark's start and testset add", 3 * lines, ours.wall),
        ("bare CTranslate2", 3 * lines, float(bare.output)),
        ("transformers.generate", 3 * sliced, float(theirs.output)),
    ]


def difficulty(run: Path, ntrex: Path, lines: int, sliced: int) -> list[Timing]:
    """t5-small cannot translate into English. Asked to, it does as much work, which is all that counts here."""
    model, back = run / "t5", "translate German to English: "
    shutil.copytree(
        snapshot_download(MODEL, allow_patterns=["*.json", "*.model", "model.safetensors"], ignore_patterns=["onnx/*"]),
        model,
    )
    config = json.loads((model / "config.json").read_bytes())
    config["task_specific_params"]["translation_de_to_en"] = {"prefix": back}
    (model / "config.json").write_text(json.dumps(config))
    converted(str(model), "int8", TRANSLATOR)
    bert, kind = BertScoreOptions().bert_for("en")
    converted(bert, "int8", kind)
    ours = measure(
        bitextlake("difficulty", "all.txt", "--langs", "en-de", "--corpus", "a", "--model", model), run / "log"
    )
    theirs = measure(
        [sys.executable, PEERS / "generate.py", model, "slice.txt", "--round-trip", PROMPTS[0], back], run / "log"
    )
    return [
        ("difficulty, with Spark's start", lines, ours.wall),
        ("transformers and bert-score", sliced, float(theirs.output)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ntrex", type=lambda text: Path(text).absolute())
    parser.add_argument("job", choices=["evaluate", "difficulty"])
    parser.add_argument("--every", type=int, default=10)
    options = parser.parse_args()
    sources = gzip.decompress((options.ntrex / "newstest2019-src.eng.txt.gz").read_bytes()).decode().splitlines()
    sliced = sources[:: options.every]
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in (("all.txt", sources), ("slice.txt", sliced)):
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        timings = {"evaluate": evaluate, "difficulty": difficulty}[options.job](
            Path(folder), options.ntrex, len(sources), len(sliced)
        )
    rate = timings[0][1] / timings[0][2]
    rows = [[name, count, wall, count / wall, f"{rate * wall / count:.2f}"] for name, count, wall in timings]
    print(table(["", "sentences", "wall s", "per second", "the first row's ratio"], rows))


if __name__ == "__main__":
    main()
