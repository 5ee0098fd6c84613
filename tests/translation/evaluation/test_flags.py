import unicodedata

import pytest

from bitextlake.methods.models.translator import Translation
from bitextlake.translation.evaluation.flags import flag, unlike_spellings
from bitextlake.translation.tables import FLAGS
from tests.samples import PAIRS

SOURCE, GOOD = PAIRS[0]


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        (SOURCE, GOOD, []),
        (SOURCE, "Ja.", []),
        ("", "", []),
        (SOURCE, " ", ["empty"]),
        (SOURCE, "Die Brücke ist " + "heute und " * 12, ["looping"]),
        ("Ha " * 20, "Ha " * 20, []),
        (SOURCE, SOURCE, ["wrong_language"]),
    ],
)
def test_flags(source, output, expected):
    found = flag([source], [Translation(output, False)], "de")
    assert [name for name in FLAGS if found[name] == [True]] == expected


ROMANIAN = ["Știți că fata așteaptă?", "Podul este închis.", "Mulțumesc."]
CEDILLAS = [text.translate(str.maketrans("șțȘȚ", "şţŞŢ")) for text in ROMANIAN]
DECOMPOSED = [unicodedata.normalize("NFD", text) for text in ROMANIAN]


@pytest.mark.parametrize(
    ("outputs", "references", "language", "expected"),
    [
        (ROMANIAN, ROMANIAN, "ro", ""),
        (CEDILLAS, CEDILLAS, "ro", ""),
        (CEDILLAS, ROMANIAN, "tr", ""),
        (CEDILLAS, ROMANIAN, "ro", "cedilla, for ș and ț: 2 of its lines have them, and 0 of the references"),
        (
            ["این کتاب بزرگ است."] * 2,
            ["اين كتاب بزرگ است."] * 2,
            "fa",
            "replaces: 0 of its lines have them, and 2 of the references",
        ),
        (ROMANIAN, CEDILLAS, "ro", "cedilla, for ș and ț: 0 of its lines have them, and 2 of the references"),
        (DECOMPOSED, ROMANIAN, "ro", "NFD): 3 of its lines have them, and 0 of the references"),
    ],
    ids=range(7),
)
def test_letters_that_only_look_like_those_of_the_references(outputs, references, language, expected):
    found = unlike_spellings(outputs, references, language)
    assert [text.endswith(expected) for text in found] == ([True] if expected else [])
