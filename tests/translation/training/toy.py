"""A language pair and a model so small that training takes seconds."""

import random
import subprocess
import sys

from tests import invented

WORDS = dict(list(invented.CONTENT.items())[:12])
MARIAN = ["dim-emb=32", "transformer-dim-ffn=32", "enc-depth=1", "dec-depth=1", "transformer-heads=2"]
MARIAN += ["mini-batch-words=200", "lr-warmup=50", "lr-decay-inv-sqrt=50", "learn-rate=0.02", "workspace=50"]
MARIAN += ["exponential-smoothing=0.05"]
OPTIONS = "--preset tiny --pieces 400 --threads 1 " + " ".join(f"--marian {setting}" for setting in MARIAN)


def pairs(count, seed):
    chance = random.Random(seed)
    sources = [chance.choices(list(WORDS), k=chance.randint(5, 7)) for _ in range(count)]
    return [(" ".join(words), " ".join(map(WORDS.get, words))) for words in sources]


def register_tests(work):
    for name, seed in (("dev", 100), ("test", 101)):
        work.write(f"tests/{name}.tsv", pairs(100, seed))
    work.run("ingest tests --langs en-de --role test --corpus-per-file")


def marian_decodes(folder, sources):
    command = [
        sys.executable,
        "-m",
        "pymarian",
        "decode",
        "--models",
        "model.npz",
        "--vocabs",
        "vocab.spm",
        "vocab.spm",
    ]
    command += ["--beam-size", "1", "--cpu-threads", "1", "--mini-batch", "16", "--quiet", "--max-length-factor", "4"]
    text = "".join(f"{source}\n" for source in sources)
    return subprocess.run(
        command, input=text, cwd=folder / "marian", capture_output=True, text=True, check=True
    ).stdout.splitlines()


def models_freed(work, hours):
    """How many folders of systems and their parts `maintain` deletes."""
    before = set(work.lake.glob("models/*"))
    work.run(f"maintain --retain-hours {hours}")
    return len(before - set(work.lake.glob("models/*")))
