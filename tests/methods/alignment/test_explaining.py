import pytest

from bitextlake.methods.alignment.explaining import objections
from fitting.lessons import judge_of
from tests.methods.alignment.test_partners import PHRASES


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            "dogs swim in Oslo",
            "oyogu neko Bergen 12",
            [
                "en words without a partner: dogs, oslo",
                "ja words without a partner: neko, bergen, 12",
                "the words match by",
            ],
        ),
        (
            "dogs swim",
            "oyogu inu oyogu inu oyogu inu oyogu inu",
            ["the words match by", "the ja side is 2.3 times as long"],
        ),
        ("dogs swim", "inu oyogu", ["no one thing stands out"]),
    ],
)
def test_cases(source, target, expected):
    said = objections(judge_of(PHRASES, ("en", "ja")), source, target)
    assert [sentence[: len(start)] for sentence, start in zip(said, expected, strict=True)] == expected
