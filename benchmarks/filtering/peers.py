"""OpusFilter's word-alignment filter, and LaBSE."""

import json
from typing import Any

import numpy as np

from benchmarks.filtering.corpora import Corpus
from benchmarks.filtering.figures import Filtered
from benchmarks.filtering.work import Work
from benchmarks.measure import PEERS, measure, peer_python
from bitextlake.methods.models.conversion import ENCODER, converted
from bitextlake.methods.models.options import DEFAULT_ENCODER
from bitextlake.scoring.scorers.labse import LABSE_THRESHOLD

OPUSFILTER, LABSE = "OpusFilter, with priors", "LaBSE"

_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def by_peers(work: Work, corpus: Corpus) -> dict[str, Filtered]:
    return {**opusfilter(work, corpus), LABSE: labse(work, corpus)}


def labse(work: Work, corpus: Corpus) -> Filtered:
    command = "score --scorer labse --device cpu --precision int8"

    def compute() -> dict[str, Any]:
        converted(DEFAULT_ENCODER, "int8", ENCODER)
        with work.run(corpus.language) as run:
            run.ingest("judged", corpus.pairs)
            cpu = run.cpu_seconds(command)
            return {"scores": run.by_line("scores", "score", len(corpus.pairs)), "cpu": cpu}

    result = work.saved(f"labse-{corpus.language}", [command, DEFAULT_ENCODER, corpus.pairs], compute)
    scores = np.array(result["scores"])
    return Filtered(scores, scores < LABSE_THRESHOLD, result["cpu"])


def opusfilter(work: Work, corpus: Corpus) -> dict[str, Filtered]:
    """With priors, as its manual describes, and with the scores that training the priors gives for half the cost."""
    steps = _steps(corpus.language)

    def compute() -> dict[str, Any]:
        python, result = peer_python(work.folder, "filtering"), {}
        with work.run(corpus.language) as run:
            for name, pairs in (("judged", corpus.pairs), ("all", corpus.pairs + corpus.others)):
                for side, ending in enumerate(("src", "tgt")):
                    (run.folder / f"{name}.{ending}").write_text("".join(f"{p[side]}\n" for p in pairs), "utf-8")
            for name, step in steps.items():
                (run.folder / "steps.yaml").write_text(json.dumps({"steps": [step]}))  # JSON is YAML too.
                # Its threads would add CPU seconds by waiting for each other.
                cost = measure([python.with_name("opusfilter"), "steps.yaml"], run.folder / "log", _ONE_THREAD)
                lines = (run.folder / name).read_text().splitlines()[: len(corpus.pairs)]
                result[name] = {"scores": [json.loads(line)["WordAlignFilter"] for line in lines], "cpu": cost.cpu}
                chosen = measure([python, PEERS / "opusfilter_thresholds.py", name], run.folder / "log")
                result[name]["thresholds"] = [float(word) for word in chosen.output.split()]
        return result

    basis = [steps, (PEERS / "filtering.txt").read_text(), corpus.pairs, corpus.others]
    learned, scored = work.saved(f"opusfilter-{corpus.language}", basis, compute).values()
    return {
        OPUSFILTER: _filtered(scored, learned["cpu"] + scored["cpu"]),
        "OpusFilter, in one pass": _filtered(learned, learned["cpu"]),
    }


def _filtered(result: dict[str, Any], cpu: float) -> Filtered:
    """It accepts a pair if both directions are below their thresholds, so the higher one ranks the pairs."""
    both = np.array(result["scores"])
    return Filtered(-both.max(axis=1), (both >= result["thresholds"]).any(axis=1), cpu)


def _steps(language: str) -> dict[str, object]:
    """By the file of scores that each writes."""
    model = {"src_tokenizer": ["moses", "en"], "tgt_tokenizer": ["moses", language], "model": 3}
    learning = {"src_data": "all.src", "tgt_data": "all.tgt", "parameters": model, "output": "priors"}
    scoring = {"inputs": ["judged.src", "judged.tgt"], "filters": [{"WordAlignFilter": {**model, "priors": "priors"}}]}
    return {
        "learned.jsonl": {"type": "train_alignment", "parameters": {**learning, "scores": "learned.jsonl"}},
        "scored.jsonl": {"type": "score", "parameters": {**scoring, "output": "scored.jsonl"}},
    }
