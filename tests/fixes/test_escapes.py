import pytest

from tests.fixing import fixed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a well @-@ to @-@ do family", "a well-to-do family"),
        ("1 @,@ 200 @.@ 5 tonnes and @/@ or more", "1,200.5 tonnes and/or more"),
        ("中 @ - @ 美", "中-美"),
        ("rich ##AT##-##AT## text , file ##UNDERSCORE## name", "rich-text , file_name"),
        ("it doesn & apos ; t", "it doesn ' t"),
        ("& amp ; quot ; Yes & amp ; amp ; quot ;", '" Yes "'),
        ("&amp; quot ; Yes &quot;", '" Yes "'),
        ("R & amp ; D", "R & D"),
        ("R & amp; D", "R & D"),
        ("& # 91 ; 1 & #93 ; & # x7C ;", "[ 1 ] |"),
        ("Bonn -LRB- Germany -RRB-", "Bonn ( Germany )"),
        ("in Germany -RRB- .", "in Germany ) ."),
    ],
)
def test_escapes_are_undone(text, expected):
    assert fixed([text, expected], "en") == [expected, expected]


@pytest.mark.parametrize(
    "text",
    [
        "so dizzy @.@ today",
        "what @-@",
        "a@-@b",
        "cut & copy ; then paste",
        "Smith & Sons; Jones & Co ;",
        "La London Review of Books -LRB- lo publicó.",
        "## A heading",
    ],
)
def test_what_only_looks_like_an_escape_stays(text):
    assert fixed([text], "en") == [text]
