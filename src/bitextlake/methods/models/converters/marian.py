"""Marian's own checkpoints: those that `train` makes, and OPUS-MT's original releases."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bitextlake.methods.models.framing import Languages, target_tokens
from bitextlake.text.buffers import Array

MAX_TOKENS = 512

_CONFIG = "special:model.yml"


def convert_marian_folder(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoints = [file for file in source.glob("*.npz") if not file.name.endswith((".optimizer.npz", ".orig.npz"))]
    pieces = [source / "source.spm", source / "target.spm"]
    pieces = pieces if all(map(Path.exists, pieces)) else list(source.glob("*.spm")) * 2
    vocabularies = sorted(source.glob("*vocab*.yml"))
    if len(checkpoints) != 1 or len(pieces) != 2 or len(vocabularies) > 2:
        raise ValueError("a Marian folder must hold one .npz model, and one .spm file or source.spm and target.spm")
    if len(vocabularies) == 2 and "src" not in vocabularies[0].name:
        raise ValueError("of two vocabularies, the source's must have src in its name")
    return convert_marian(checkpoints[0], pieces, vocabularies, target, precision)


def convert_marian(
    checkpoint: Path, pieces: list[Path], vocabularies: list[Path], target: Path, precision: str
) -> dict[str, Any]:
    """`pieces` are each side's SentencePiece model. Without `vocabularies`, they number the tokens too."""
    import ctranslate2  # noqa: PLC0415
    from sentencepiece import SentencePieceProcessor  # noqa: PLC0415

    weights = dict(np.load(checkpoint))
    # The converter drops exactly one NUL, and takes the positions for those of the Transformer paper.
    weights[_CONFIG] = np.frombuffer(weights[_CONFIG].tobytes().rstrip(b"\0") + b"\0", np.int8)
    weights.setdefault("Wpos", _positions(weights.get("Wemb", weights.get("encoder_Wemb")).shape[1]))  # type: ignore[union-attr]
    models = [] if vocabularies else [SentencePieceProcessor(str(file)) for file in dict.fromkeys(pieces)]
    with tempfile.TemporaryDirectory(dir=target.parent) as temporary:
        np.savez(Path(temporary, "model.npz"), **weights)
        # Its reader of YAML mangles some tokens, so it gets numbers, and the tokens take their place afterwards.
        numbered = [Path(temporary, f"{side}.yml") for side in range(len(models))]
        for side, (file, model) in enumerate(zip(numbered, models, strict=True)):
            file.write_text("".join(f"{side}-{number}: {number}\n" for number in range(len(model))))
        converter = ctranslate2.converters.MarianConverter(
            f"{temporary}/model.npz", list(map(str, vocabularies or numbered))
        )
        converter.convert(str(target), quantization=precision)
    written = sorted(target.glob("*_vocabulary.json"))
    for file, model in zip(written, models, strict=False):
        file.write_text(json.dumps(model.id_to_piece(list(range(len(model))))))
    for file, name in zip(pieces, ("source.spm", "target.spm"), strict=True):
        shutil.copyfile(file, target / name)
    languages = Languages(targets=target_tokens(json.loads(written[0].read_bytes())) or None, target_in_source=True)
    return {
        "family": "Marian",
        "languages": languages.model_dump(),
        "max_tokens": MAX_TOKENS,
        "end": [],  # CTranslate2 adds it.
        "hidden": ["</s>", "<unk>", *languages.tokens()],
        "disable_unk": True,
    }


def _positions(dimension: int) -> Array:
    half = dimension // 2
    angles = np.outer(np.arange(2 * MAX_TOKENS), np.exp(-np.arange(half) * np.log(10_000) / (half - 1)))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
