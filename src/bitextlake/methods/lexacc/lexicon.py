"""What LEXACC knows about two languages."""

from dataclasses import dataclass, field

import pyarrow as pa

TRANSLATIONS = pa.schema({"word": pa.string(), "translation": pa.string(), "probability": pa.float64()})


@dataclass(frozen=True)
class Side:
    """One language, and the direction that starts from it. Weights are empty where none were learned or imported."""

    language: str
    translations: pa.Table
    function_words: list[str] = field(default_factory=list)
    endings: list[str] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    original_weights: list[float] = field(default_factory=list)


Lexicon = tuple[Side, Side]
"""In the order that the lake stores the languages."""
