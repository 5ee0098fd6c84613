"""A phrase-based system on Multi30k: its training, its decoder, and its language model against IRSTLM's.

    python -m benchmarks.phrase MULTI30K

It needs Debian's irstlm. Both language models get the system's own tokens, and kenlm scores the dev set with each.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import kenlm

from benchmarks.measure import bitextlake, measure
from benchmarks.multi30k import read, write_pairs
from benchmarks.setting import print_costs


def perplexity(arpa: Path, lines: list[str], known: set[str]) -> float:
    """Over the known words and the ends of the sentences."""
    model, scores = kenlm.Model(str(arpa)), []
    for line in lines:
        found = zip([*line.split(), None], model.full_scores(line), strict=True)
        scores += [score for word, (score, _, _) in found if word is None or word in known]
    return 10 ** -(sum(scores) / len(scores))


def irstlm(lines: list[str], folder: Path) -> Path:
    (folder / "irstlm.txt").write_text("".join(f"<s> {line} </s>\n" for line in lines), "utf-8")
    command = ["irstlm", "tlm", "-tr=irstlm.txt", "-n=5", "-lm=ikn", "-ps=no", "-o=irstlm.arpa"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "irstlm.arpa"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("multi30k", type=Path)
    source = parser.parse_args().multi30k
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)

        def command(line: str):
            return measure(bitextlake(*line.split()), run / "log")

        def ingest(name: str, stem: str, role: str) -> None:
            write_pairs(run / f"{name}.tsv", read(source, stem))
            command(f"ingest {name}.tsv --langs en-de --corpus {name} --role {role}")

        for arguments in (("train", "train", "train"), ("dev", "val", "test"), ("test", "test_2016_flickr", "test")):
            ingest(*arguments)
        costs = {"train": command("train --kind phrase --langs en-de --dev dev --system base")}
        costs["evaluate"] = command("evaluate --testset test --system base --lowercase")
        # A test set is the way to get any text in the system's tokens.
        ingest("text", "train", "test")
        costs["export moses"] = command("export moses --system base --testset dev,text --out moses")
        dev, text = ((run / f"moses/{name}.tokens.de").read_text("utf-8").splitlines() for name in ("dev", "text"))
        known = {word for line in text for word in line.split()}
        ours, theirs = (perplexity(arpa, dev, known) for arpa in (run / "moses/lm.arpa", irstlm(text, run)))
    print(*(cost.output for cost in costs.values()), sep="\n")
    print_costs(costs)
    print(f"\nevaluate does {len(read(source, 'test_2016_flickr')) / costs['evaluate'].cpu:.0f} sentences per CPU s.")
    print(f"Perplexity is {ours:.1f} against IRSTLM's {theirs:.1f}, a ratio of {ours / theirs:.3f}.")


if __name__ == "__main__":
    main()
