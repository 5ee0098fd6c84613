"""Converts a sentence encoder for CTranslate2, with its tokeniser and the layers that follow the Transformer.

python -m bitextlake.models.encoder_conversion SOURCE TARGET PRECISION
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from bitextlake.models.conversion import MANIFEST

_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
_ACTIVATIONS = ("Tanh", "Identity")


def convert(source: Path, target: Path, precision: str) -> None:
    import ctranslate2
    from transformers import AutoTokenizer

    settings, config = _json(source / "sentence_bert_config.json", {}), _json(source / "config.json", {})
    steps, weights = _steps(source)
    ctranslate2.converters.TransformersConverter(str(source)).convert(str(target), quantization=precision)
    ctranslate2.Encoder(str(target))  # It refuses a model of another kind.
    tokenizer = AutoTokenizer.from_pretrained(source)
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    np.savez(target / "dense.npz", **weights)
    longest = min(tokenizer.model_max_length, config.get("max_position_embeddings", 512))
    found = {"max_tokens": settings.get("max_seq_length") or longest, "lowercase": settings.get("do_lower_case", False)}
    found |= {"pooling": steps[0], "steps": steps[1:]}
    checksum = hashlib.sha256(json.dumps(found).encode() + b"".join(array.tobytes() for array in weights.values()))
    for name in ("model.bin", "tokenizer.json"):
        with (target / name).open("rb") as file:
            checksum.update(hashlib.file_digest(file, "sha256").digest())
    (target / MANIFEST).write_text(json.dumps(found | {"checksum": checksum.hexdigest()}))


def _json(file: Path, default: Any) -> Any:
    return json.loads(file.read_bytes()) if file.exists() else default


def _steps(source: Path) -> tuple[list[str], dict[str, Any]]:
    """The pooling, and then `Normalize` or a dense layer's activation. A plain Transformer gets the mean."""
    steps: list[str] = []
    weights: dict[str, Any] = {}
    for module in _json(source / "modules.json", []):
        kind, folder = module["type"].rpartition(".")[2], source / module["path"]
        config = _json(folder / "config.json", {})
        if kind == "Pooling":
            flagged = [key.removeprefix("pooling_mode_") for key in config if "_mode_" in key and config[key]]
            mode = "+".join(_POOLINGS.get(name, name) for name in flagged) or config.get("pooling_mode")
            if mode not in _POOLINGS.values():
                raise ValueError(f"its pooling, {mode}, is not one of {', '.join(_POOLINGS.values())}")
            steps.append(mode)
        elif kind == "Dense" and (activation := config["activation_function"].rpartition(".")[2]) in _ACTIVATIONS:
            weights |= {f"{len(steps) - 1}.{name}": array for name, array in _dense(folder).items()}
            steps.append(activation)
        elif kind == "Normalize":
            steps.append(kind)
        elif kind != "Transformer":
            raise ValueError(f"its layer {module['path']} is not supported")
    return steps or ["mean"], weights


def _dense(folder: Path) -> dict[str, Any]:
    import torch
    from safetensors.torch import load_file

    file = folder / "model.safetensors"
    tensors = load_file(file) if file.exists() else torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
    return {name.removeprefix("linear."): tensor.float().numpy() for name, tensor in tensors.items()}


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
    except Exception as error:
        print(str(error).strip().partition("\n")[0])
        raise
