"""Fits the network of the scorers `alignment` and `quality` again, and replaces the shipped one.

    python -m fitting DATA

DATA is the folder that docs/internals/development.md describes. It takes about five minutes on one core.
"""

import argparse
from pathlib import Path

import numpy as np

from bitextlake.methods.alignment import network
from fitting.lessons import lessons
from fitting.training import examples_of, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path(network.__file__).with_name(network.MODEL_FILE))
    options = parser.parse_args()
    examples = examples_of(lessons(options.data))
    arrays = train(examples).arrays()
    np.savez(options.out, allow_pickle=False, **arrays)
    weights, labelled = sum(array.size for array in arrays.values()), int((examples.groups > 0).sum())
    print(f"{options.out}: {weights:,} weights, from {len(examples.sizes):,} examples, {labelled:,} of them labelled.")


if __name__ == "__main__":
    main()
