"""Sentence encoders, with the layers that follow the Transformer, and BERT for BERTScore."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
_ACTIVATIONS = ("Tanh", "Identity")


def convert_encoder(source: Path, target: Path, precision: str) -> dict[str, Any]:
    import ctranslate2  # noqa: PLC0415
    from transformers import AutoTokenizer  # noqa: PLC0415

    settings, config = _json(source / "sentence_bert_config.json", {}), _json(source / "config.json", {})
    steps, weights = _steps(source)
    ctranslate2.converters.TransformersConverter(str(source)).convert(str(target), quantization=precision)
    ctranslate2.Encoder(str(target))  # It refuses a model of another kind.
    tokenizer = AutoTokenizer.from_pretrained(source)
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    for name, array in weights.items():
        np.save(target / f"{name}.npy", array)
    longest = min(tokenizer.model_max_length, config.get("max_position_embeddings", 512))
    reading = {
        "max_tokens": settings.get("max_seq_length") or longest,
        "lowercase": settings.get("do_lower_case", False),
    }
    return reading | {"pooling": steps[0], "steps": steps[1:]}


def convert_bert(source: Path, target: Path, precision: str, layer: int) -> dict[str, Any]:
    """CTranslate2 gives only the last layer's states, so the layers after the wanted one are left out."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer  # noqa: PLC0415

    config = AutoConfig.from_pretrained(source)
    if config.model_type != "bert" or layer > config.num_hidden_layers:
        raise ValueError(f"it is not a BERT with {layer} layers or more")
    with tempfile.TemporaryDirectory(dir=target.parent) as shorter:
        AutoModel.from_pretrained(source, num_hidden_layers=layer).save_pretrained(shorter)
        AutoTokenizer.from_pretrained(source).save_pretrained(shorter)
        return convert_encoder(Path(shorter), target, precision)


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
    import torch  # noqa: PLC0415
    from safetensors.torch import load_file  # noqa: PLC0415

    file = folder / "model.safetensors"
    tensors = load_file(file) if file.exists() else torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
    return {name.removeprefix("linear."): tensor.float().numpy() for name, tensor in tensors.items()}
