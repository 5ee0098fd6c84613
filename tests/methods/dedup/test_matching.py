import random

import pyarrow as pa
import pytest

from bitextlake.methods.dedup.forms import Texts
from bitextlake.methods.dedup.matching import LeakIndex, Side
from tests.samples import planted_leaks, sentence

FERRY = "The ferry to the islands will not sail before Thursday."
STORM = "A storm has damaged the pier at the northern harbour."
REFUND = "Passengers can ask for their money back."
LONG = (
    "The committee that looked into the flooding of the lower valley will publish its findings at the end of next "
    "month, once the villages have been heard."
)
ENGLISH = [
    FERRY,
    STORM,
    f"Thank you. {REFUND} Nobody was hurt when the waves came over the wall.",
    'She said: "We closed the school for a week. The children were delighted." Then she left.',
    LONG,
    "Where is the key?",
    "12:30",
    "Under the doormat.",
    "The owners don't expect to reopen the café this year.",
]
CHINESE = ["谢谢大家。渡轮在星期四之前不会起航。暴风雨损坏了北港的码头。"]
JAPANESE = ["どうもありがとうございました。フェリーは木曜日まで運航しません。"]
SIDES = [Side("en", ENGLISH), Side("zh", CHINESE), Side("ja", JAPANESE)]


def english(texts):
    return Texts("en", pa.array(texts))


def best(text, profile="safe"):
    found = LeakIndex(SIDES, [profile]).best_matches(english([text]))
    return next(zip(found.kinds().to_pylist(), found.line.tolist(), strict=True), None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FERRY, ("exact", 0)),
        (FERRY.upper(), ("near", 0)),
        (LONG.replace("month", "week"), ("fuzzy", 4)),
        ("Where is the key?", ("exact", 5)),
        (f"{FERRY} {STORM}", ("contains", 0)),
        (f"It is official. {STORM} Repairs begin soon.", ("contains", 1)),
        (f"{REFUND} The office opens at nine.", ("contains", 2)),
        (REFUND, ("part", 2)),
        ("Nobody was hurt when the waves came over the walk.", ("part", 2)),
        ("We closed the school for a week. It was the right thing to do.", ("contains", 3)),
        ("will not sail before Thursday. A storm has damaged", ("part", 0)),
        ("Where is the key? 12:30 Under the doormat.", ("part", 5)),
        (f"Ministers denied that {LONG[14:120]} or ever, and declined to say more about the matter.", ("passage", 4)),
        ("渡轮在星期四之前不会起航。", ("part", 9)),
        ("据报道，暴风雨 损坏 了 北港 的 码头 。请大家注意安全。", ("contains", 9)),
        ("フェリーは木曜日まで運航しません。", ("part", 10)),
        ('<p class="lead"><b>Where</b> is the key?</p>', ("near", 5)),
        ("& quot ; Where ##AT##-##AT## is the key ? & quot ;", ("near", 5)),
        ("<b>Thank you.</b>", None),
        ("Thank you.", None),
        ("Thank you. I had not expected so many of you to come.", None),
        ("Where is the key? I have looked for it all over the house.", None),
        ("at the end of next month", None),
        ("Our lease runs out at the end of next month, once the fair is over.", None),
        ("谢谢大家。", None),
        ("どうもありがとうございました。", None),
    ],
)
def test_what_matches(text, expected):
    assert best(text) == expected


def test_text_that_was_never_repaired_matches_too():
    assert best("the owners don &apos;t expect to reopen the cafe\u0301 this year .", "tatoeba") == ("near", 8)


@pytest.mark.parametrize("profile", ["safe", "tatoeba"])
def test_a_test_line_with_tags_matches_with_and_without_them(profile):
    index = LeakIndex([Side("en", [FERRY, "Click <uicontrol>Save</uicontrol>.", "Press <Enter> now."])], [profile])
    found = index.best_matches(english([STORM, "Click Save.", "Click <b>Save</b>.", "press enter now", FERRY]))
    assert (found.row.tolist(), found.line.tolist()) == ([1, 2, 3, 4], [1, 1, 2, 0])


def test_a_text_names_every_line_that_it_holds():
    text = f"{LONG} {STORM} {ENGLISH[3]}"
    assert set(LeakIndex(SIDES, ["safe"]).matches(english([text])).line) == {1, 3, 4}


@pytest.mark.parametrize("sides", [[], [Side("en", ["", "7"])]])
def test_an_index_without_text_matches_nothing(sides):
    assert not len(LeakIndex(sides, ["safe"]).best_matches(english([FERRY, ""])).row)


@pytest.mark.parametrize("seed", range(5))
def test_planted_sentences_are_found_and_no_others(seed):
    chance = random.Random(seed)
    lines, leaks = planted_leaks(chance)
    texts = [*leaks, *(sentence(chance) for _ in range(200))]
    assert LeakIndex([Side("en", lines)], ["safe"]).best_matches(english(texts)).row.tolist() == [*range(len(leaks))]
