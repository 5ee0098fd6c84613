"""Learns one BPE vocabulary for both sides."""

import io
from collections import Counter
from itertools import accumulate, islice
from pathlib import Path

_MOST_PAIRS = 2_000_000
_COVERAGE = 0.9995
_RESERVED = 258  # The 256 bytes, which spell any rare character, the end, and the unknown piece.


def learn_vocabulary(corpus: Path, pairs: int, pieces: int, target: Path) -> None:
    """From evenly spaced pairs. A large alphabet, such as that of Chinese, comes on top of `pieces`."""
    from sentencepiece import SentencePieceTrainer  # noqa: PLC0415

    with corpus.open(encoding="utf-8", newline="\n") as lines:
        texts = [text for line in islice(lines, 0, None, pairs // _MOST_PAIRS + 1) for text in line[:-1].split("\t")]
    counts = Counter[str]()
    for text in texts:
        counts.update(text)
    enough = _COVERAGE * counts.total()
    alphabet = _RESERVED + 1 + sum(reached < enough for reached in accumulate(n for _, n in counts.most_common()))
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="bpe",
        vocab_size=pieces + alphabet if alphabet > 0.75 * pieces else pieces,
        hard_vocab_limit=False,
        character_coverage=_COVERAGE,
        byte_fallback=True,
        # The default would turn Chinese punctuation into ASCII in every translation.
        normalization_rule_name="identity",
        max_sentence_length=2**16,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    target.write_bytes(model.getvalue())
