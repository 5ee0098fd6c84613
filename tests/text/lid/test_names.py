import pytest

from bitextlake.text.lid.names import without_names


@pytest.mark.parametrize(
    ("text", "other", "rest"),
    [
        ("Er leitet die Bank of the West", "He runs the Bank of the West", "Er leitet die"),
        ("他住在New York附近", "He lives near new york", "他住在 附近"),
        ("Er mag new york", "He likes New York", "Er mag"),
        ("Anna went to see the old Bob", "Anna went to see the old Bob", "went to see the old"),
        ("Anna sagt of Bob", "Anna says of Bob", "sagt of"),
        ("Das Haus", "The house", "Das Haus"),
    ],
)
def test_shared_names_go(text, other, rest):
    assert without_names(text, other).split() == rest.split()
