"""Scores the pairs of a TSV file with sentence-transformers and its default settings: MODEL PAIRS OUT."""

import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

pairs = [line.split("\t") for line in Path(sys.argv[2]).read_bytes().decode().split("\n")[:-1]]
texts = [text for side in zip(*pairs, strict=True) for text in side]
vectors = SentenceTransformer(sys.argv[1], device="cpu").encode(texts, normalize_embeddings=True)
cosines = (vectors[: len(pairs)] * vectors[len(pairs) :]).sum(axis=1)
Path(sys.argv[3]).write_text("".join(f"{cosine}\n" for cosine in cosines))
