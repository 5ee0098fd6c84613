"""What is plainly wrong with an output, whatever its score."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from bitextlake.checks.measure import identify
from bitextlake.fixes.repairing import repairer
from bitextlake.methods.models.translator import Translation
from bitextlake.text.grams import compare
from bitextlake.text.keys import keys
from bitextlake.text.lid.cld2 import Cld2
from bitextlake.text.scripts import census

_LOOPING_FROM = 0.5
_ABOVE_SOURCE = 0.25
_LETTER_FIXES = ("code_page", "zawgyi", "legacy_letters", "look_alike_letters")
_LEAST_RESPELLED = 0.03


def flag(sources: Sequence[str], outputs: Sequence[Translation], language: str) -> dict[str, list[bool]]:
    """An output loops if half of its 5-grams are repeats, which is well above the share in its source."""
    texts = pa.array([output.text for output in outputs], pa.string())
    grams = compare(keys(pa.array(sources, pa.string())), keys(texts))
    in_source, in_output = (1 - grams.distinct / np.maximum(grams.total, 1)).T * (grams.total > 0).T
    outcomes = identify(texts, census(texts).letters, language, Cld2() if Cld2().knows(language) else None)[0]
    return {
        "truncated": [output.truncated for output in outputs],
        "empty": [
            not output.text.strip() and bool(source.strip()) for source, output in zip(sources, outputs, strict=True)
        ],
        "looping": ((in_output >= _LOOPING_FROM) & (in_output >= in_source + _ABOVE_SOURCE)).tolist(),
        "wrong_language": [outcome == "wrong" for outcome in outcomes.to_pylist()],
    }


def looks_tokenised(texts: Sequence[str]) -> bool:
    return sum(text.rstrip().endswith(" .") for text in texts) >= min(100, max(1, len(texts) / 4))


def unlike_spellings(outputs: Sequence[str], references: Sequence[str], language: str) -> list[str]:
    """Letters that look the same in the outputs and the references, but which no metric takes for the same."""
    both = (outputs, references)
    decomposed = [sum(not unicodedata.is_normalized("NFC", text) for text in texts) for texts in both]
    habits = {"letters that are not composed (as in NFD)": decomposed}
    changed = [repairer(language, _LETTER_FIXES).apply(pa.array(texts, pa.string())).changed_by for texts in both]
    for name in _LETTER_FIXES:
        is_cedilla = (language, name) == ("ro", "legacy_letters")
        habit = "ş and ţ with a cedilla, for ș and ț" if is_cedilla else f"letters that the fix {name} replaces"
        habits[habit] = [int(np.sum(by_fix.get(name, 0))) for by_fix in changed]
    differences = []
    for habit, counts in habits.items():
        if max(counts) > 2 * min(counts) + _LEAST_RESPELLED * len(outputs):
            differences.append(f"{habit}: {counts[0]:,} of its lines have them, and {counts[1]:,} of the references")
    return differences
