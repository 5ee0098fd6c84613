"""What the default fixes and the test for Cantonese leave in two real training corpora.

The patterns here are deliberately not those of the fixes.
"""

import gzip
import re

import pyarrow as pa
import pytest

from bitextlake.fixes.fix import Use
from bitextlake.fixes.repairing import fix_for, names_of
from bitextlake.text.lid.cantonese import is_cantonese
from tests.fixing import fixed

STEP = 4
TOKENISED = (
    r"@-@|&(?:apos|quot) ?;|-[LR]RB-|\w [,;:?!]|\w \.(?: |$)|\( | \)|\w (?:n't|'s|'re)\b|` `| '' | \"[.,]?$"
    r"|\b(?:t|close|well|self|year|hand|long|high) - (?!the |an? |and |but )[a-z]| - (?:[a-z]+ed|style|up) [a-z]{5}"
)
FAULTS = {
    "en": re.compile(TOKENISED),
    "ro": re.compile(f"{TOKENISED}|[şţŞŢ]"),
    "zh": re.compile(
        rf"{TOKENISED}| [，。、；：？！）》”]|— —|[一-鿿](?: [一-鿿]{{1,3}}){{2}} [一-鿿]|[嘅咗哋喺啲冇佢唔]"
    ),
}


def repaired(lines, language):
    sample = pa.array(fixed(lines[:: max(1, len(lines) // 2000)], language))
    needed = [name for name in names_of(Use.IF_NEEDED) if fix_for(name, language).is_needed(sample)]
    return fixed(lines[::STEP], language, *needed)


def share_faulty(pairs, language):
    return sum(bool(FAULTS["en"].search(en) or FAULTS[language].search(other)) for en, other in pairs) / len(pairs)


@pytest.mark.parametrize("language", ["ro", "zh"])
def test_few_pairs_stay_damaged(data, language):
    published, kept = [], []
    for file in sorted(data.glob(f"train-en-{language}/*.tsv.gz")):
        pairs = [line.split("\t") for line in gzip.decompress(file.read_bytes()).decode().rstrip("\n").split("\n")]
        english, others = zip(*pairs, strict=True)
        english, others = repaired(english, "en"), repaired(others, language)
        dropped = is_cantonese(pa.array(others))
        published += pairs[::STEP]
        kept += [(en, other) for en, other, is_dropped in zip(english, others, dropped, strict=True) if not is_dropped]
    assert share_faulty(published, language) > 0.1
    assert len(kept) > 0.9 * len(published)
    assert share_faulty(kept, language) < 0.005
