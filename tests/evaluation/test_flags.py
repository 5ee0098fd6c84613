import pytest

from bitextlake.evaluation.flags import FLAGS, flag
from bitextlake.models.translator import Translation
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
