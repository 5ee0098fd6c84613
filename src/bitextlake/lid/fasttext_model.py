"""Any fastText language identifier: lid.176, GlotLID, OpenLID or NLLB's."""

import struct
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bitextlake.errors import UserError
from bitextlake.languages import language
from bitextlake.lid.identifier import Finding, Identifier, close_languages

PLAUSIBLE_FROM = 0.01
"""The expected languages need only this probability: a model's first choice is often a neighbour of theirs."""
SURE_FROM = 0.8
MIXED_FROM_CHARACTERS = 50

HUB_MODELS = {
    "lid.176": "julien-c/fasttext-language-id/lid.176.bin",
    "glotlid": "cis-lmu/glotlid/model.bin",
    "openlid": "laurievb/OpenLID/model.bin",
    "nllb": "facebook/fasttext-language-identification/model.bin",
}

_MAGIC = struct.pack("<i", 793712314)
# lid.176 uses Wikipedia's codes, a few of which mean something else in ISO 639.
_WIKIPEDIA_CODES = {"als": "gsw", "bh": "bho", "eml": "egl"}


def find_model(name: str) -> Path:
    """A local file, or one fetched from the Hugging Face hub as `owner/repository[/file]`."""
    if not (find_spec("fasttext") and find_spec("huggingface_hub")):
        raise UserError('--lid-model needs the fasttext extra. In the checkout, run `pip install ".[fasttext]"`.')
    path = Path(name).expanduser()
    if not path.is_file():
        parts = HUB_MODELS.get(name.lower(), name).split("/", 2)
        if len(parts) < 2 or name.startswith((".", "/", "~")) or Path(parts[0]).is_dir() or "://" in name:
            raise UserError(f"The model {name} is not a local file, a hub name, or one of {', '.join(HUB_MODELS)}.")
        path = _download("/".join(parts[:2]), parts[2] if parts[2:] else "model.bin")
    with path.open("rb") as file:
        if file.read(4) != _MAGIC:
            raise UserError(f"{name} is not a fastText model.")
    return path.absolute()


def _download(repository: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file))
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UserError(f"Could not fetch {file} of {repository} from the Hugging Face hub: {cause}") from error


@cache
def _load(path: str, _checksum: str) -> tuple[Any, dict[str, str]]:
    """The model, and our code for each of its labels."""
    import fasttext

    try:
        model = fasttext.load_model(path)
    except ValueError as error:
        raise UserError(f"{path} is a damaged fastText model.") from error
    labels = {label: label.removeprefix("__label__") for label in model.get_labels()}
    codes = {label: language(_WIKIPEDIA_CODES.get(code, code)) or code for label, code in labels.items()}
    return model, codes


class FastText(Identifier):
    def __init__(self, path: str, checksum: str) -> None:
        self.name = f"The fastText model {Path(path).name}"
        self.fingerprint = checksum
        self._path = path
        self._shipped_as: str | None = None

    def languages(self) -> frozenset[str]:
        return frozenset(_load(self._path, self.fingerprint)[1].values())

    def ship(self) -> None:
        from bitextlake.spark.session import ship_file

        self._shipped_as = ship_file(self._path, self.fingerprint)

    def identify(self, texts: Sequence[str], expected: str) -> list[Finding]:
        model, codes = _load(self._local_path(), self.fingerprint)
        group, findings = close_languages(expected), []
        # Asking only for a sure answer is quickest, and most texts have one.
        for text, labels, chances in zip(texts, *model.predict(list(texts), threshold=SURE_FROM), strict=True):
            is_sure = labels and codes[labels[0]] in group
            findings.append(
                Finding("right", codes[labels[0]], min(chances.item(), 1.0)) if is_sure else self._weigh(text, expected)
            )
        return findings

    def _weigh(self, text: str, expected: str) -> Finding:
        [(lang, best, share)] = self._predict([text], expected)
        if share < SURE_FROM and len(text) >= MIXED_FROM_CHARACTERS and self._is_mixed(text, expected):
            return Finding("mixed", lang, 0.5)
        if share >= PLAUSIBLE_FROM:
            return Finding("right", lang, min(share, 1.0))
        return Finding("wrong" if best >= 0.5 else "short", lang, share)

    def _is_mixed(self, text: str, expected: str) -> bool:
        """Whether one half is surely in the expected language, and the other surely in another."""
        cut = max(text.rfind(" ", 0, len(text) // 2 + 1), len(text) // 3)
        foreign, own = sorted(self._predict([text[:cut], text[cut:]], expected), key=lambda found: found[2])
        return own[2] >= SURE_FROM and foreign[1] >= SURE_FROM and foreign[2] < PLAUSIBLE_FROM

    def _predict(self, texts: Sequence[str], expected: str) -> list[tuple[str | None, float, float]]:
        """For each text: the likeliest language, its probability, and that of the expected group."""
        model, codes = _load(self._local_path(), self.fingerprint)
        group = close_languages(expected)
        found: list[tuple[str | None, float, float]] = []
        for labels, chances in zip(*model.predict(list(texts), k=20, threshold=PLAUSIBLE_FROM / 10), strict=True):
            pairs = list(zip(labels, chances.tolist(), strict=True))
            share = sum(chance for label, chance in pairs if codes[label] in group)
            found.append((codes[labels[0]], pairs[0][1], share) if pairs else (None, 0.0, 0.0))
        return found

    def _local_path(self) -> str:
        if not self._shipped_as:
            return self._path
        from pyspark import SparkFiles

        return SparkFiles.get(self._shipped_as)
