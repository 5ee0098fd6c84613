"""Grammatical complexity, from a spaCy parser."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bitextlake.base.errors import UserError, require

# Universal Dependencies, and the older schemes of the English, German and Chinese models.
_SUBJECTS = {"nsubj", "csubj", "sb"}
_OBJECTS = {"obj", "dobj", "oa"}
_NOT_NEEDED = ["ner", "lemmatizer", "attribute_ruler", "senter", "tagger", "morphologizer"]
_parsing = threading.Lock()  # A pipeline adds to its vocabulary as it parses.


@dataclass(frozen=True)
class Parser:
    """`name` is a package or a folder, which the executors must have too."""

    name: str
    version: str

    def measure(self, texts: Sequence[str]) -> tuple[list[int], list[int]]:
        """Each text's depth, and its number of words that have both a subject and an object."""
        depths, clauses = [], []
        with _parsing:
            parsed = list(_loaded(self.name).pipe(texts, batch_size=128))
        for words in parsed:
            depths.append(max((1 + sum(1 for _ in word.ancestors) for word in words), default=0))
            roles = [{child.dep_ for child in word.children} for word in words]
            clauses.append(sum(bool(held & _SUBJECTS and held & _OBJECTS) for held in roles))
        return depths, clauses


def find_parser(language: str, chosen: str | None) -> Parser | None:
    """None if the user wants none, or named none and none is installed."""
    usual = [f"{language}_core_{kind}_{size}" for size in ("sm", "md", "lg") for kind in ("web", "news")]
    name = chosen or (next(filter(find_spec, usual), None) if find_spec("spacy") else None)
    if not name or name == "none":
        return None
    require("parse", "spacy")
    folder, package = Path(name).expanduser(), find_spec(name) if name.isidentifier() else None
    if package and package.origin:
        folder = Path(package.origin).parent
    elif folder.is_dir():
        # A package's folder holds the model in another.
        folder = next((file.parent for file in folder.glob("*/config.cfg")), folder).absolute()
        name = str(folder)
    if not (folder / "meta.json").is_file():
        raise UserError(f"{name} is neither an installed spaCy model nor the folder of one.")
    meta = json.loads((folder / "meta.json").read_bytes())
    if meta["lang"] not in (language, "xx") or "parser" not in meta["pipeline"]:
        raise UserError(f"{name} has no parser for {language}.")
    return Parser(name, f"{meta['lang']}_{meta['name']} {meta['version']}")


@cache
def _loaded(name: str) -> Any:
    try:
        import spacy  # noqa: PLC0415

        return spacy.load(name, exclude=_NOT_NEEDED)
    except (ImportError, OSError) as error:
        raise UserError(f"An executor cannot load the parser {name}: {str(error).splitlines()[0]}") from error
