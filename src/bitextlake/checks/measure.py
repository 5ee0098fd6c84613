"""Everything that `check` measures about a batch of pairs. No threshold is applied here."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.schema import PAIR_KEY
from bitextlake.checks.content import content_columns
from bitextlake.engine.batches import split_by
from bitextlake.text.buffers import Array
from bitextlake.text.lid.identifier import OUTCOMES, SHORT, Identifier
from bitextlake.text.scripts import census

VERSION = 3
MIN_LETTERS = 16
"""No identifier is asked about a side with fewer letters."""
_FROM_CENSUS = ("script", "non_latin", "chars", "letters", "length")


def check_rows(identifiers: dict[str, Identifier], batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
    """From rows of `pairs` to rows of `checks`."""
    for lang_pair, rows in split_by(batches, "lang_pair"):
        yield {name: rows[name] for name in PAIR_KEY} | measure(rows["src"], rows["tgt"], lang_pair, identifiers)


def measure(sources: pa.Array, targets: pa.Array, lang_pair: str, identifiers: dict[str, Identifier]) -> dict[str, Any]:
    """The columns of `checks`. A language that `identifiers` lacks is left unchecked."""
    columns: dict[str, Any] = {}
    codes = lang_pair.split("-")
    both = [census(sources, codes[0]), census(targets, codes[1])]
    for side, texts, counts, code in zip(("src", "tgt"), (sources, targets), both, codes, strict=True):
        outcomes, langs, shares = identify(texts, counts.letters, code, identifiers.get(code))
        columns |= {f"{side}_language": outcomes, f"{side}_lang": langs, f"{side}_share": shares}
        columns |= {f"{side}_{name}": getattr(counts, name) for name in _FROM_CENSUS}

    return columns | content_columns(sources, targets, both, codes)


def identify(texts: pa.Array, letters: Array, code: str, identifier: Identifier | None) -> list[pa.Array]:
    """Each distinct text is identified once, in lower case, so that capitals cannot change a verdict."""
    if not identifier:
        return [pa.repeat("unchecked", len(texts)), pa.nulls(len(texts), pa.string()), pa.repeat(0.0, len(texts))]
    asked = pc.if_else(letters >= MIN_LETTERS, pc.utf8_lower(texts), None).dictionary_encode()
    outcomes, langs, shares = identifier.identify(asked.dictionary, code)
    return [
        pa.array(OUTCOMES).take(pa.array(outcomes).take(asked.indices).fill_null(SHORT)),
        langs.take(asked.indices),
        pa.array(shares).take(asked.indices).fill_null(0.0),
    ]
