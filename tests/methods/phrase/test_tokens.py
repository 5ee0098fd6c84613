import gzip

import pyarrow as pa
import pytest

from bitextlake.methods.phrase.tokens import as_copies, capitalised, join, split
from bitextlake.methods.phrase.vocabulary import Vocabulary, _truecased
from bitextlake.text.normalise import PROFILES

CASES = [
    ("en", "A man's T-shirt (size 4.5), A4!", "A man ￭'￭ s T ￭-￭ shirt (￭ size 4.5 ￭) ￭, A4 ￭!"),
    ("de", "Er sagte: „Nein“ – 1.000 €.", "Er sagte ￭: „￭ Nein ￭“ – 1.000 € ￭."),
    ("zh", "我们在2020年使用iPhone。你好", "我们 在 ￭2020￭ 年 使用 ￭iPhone ￭。￭ 你好"),
    ("ja", "猫が来た", "猫 が 来 た"),
    ("hi", "यह किताब है।", "यह किताब है ￭।"),
    ("en", "<s> a|b", "<￭ s ￭> a ￭|￭ b"),
    ("en", "", ""),
]


@pytest.mark.parametrize(("language", "text", "tokens"), CASES)
def test_tokens_join_to_their_text(language, text, tokens):
    assert split(text, language) == tokens.split()
    assert join(tokens.split()) == text


def test_the_joiner_in_a_text_and_invisible_characters_are_no_tokens():
    assert join(split("a ￭ b \u200b c\x00", "en")) == "a ■ b c"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [("de", "„ein Hund“", "„Ein Hund“"), ("en", "2 dogs", "2 dogs"), ("tr", "iki", "İki"), ("ka", "ძაღლი", "ძაღლი")],
)
def test_a_capital(language, text, expected):
    assert capitalised(text, language) == expected


def test_copies_from_an_unspaced_script_get_their_spaces():
    assert as_copies(split("在2023年买iPhone。 a-b", "ja")) == [
        "在",
        "2023",
        "年",
        "买",
        "iPhone",
        "￭。",
        "a",
        "￭-￭",
        "b",
    ]


def test_only_a_sentences_own_capital_is_taken_off_and_put_back():
    rows = [("us", 9, 0), ("US", 3, 2), ("The", 5, 5), ("the", 7, 0), ("Anna", 4, 2), ("iPhone", 2, 1)]
    words = _truecased(Vocabulary(language="en", is_cased=True), rows)
    for text, first in {"US us": "US", "The Anna": "the", "Anna the": "Anna", "iPhone us": "iPhone"}.items():
        assert words.tokens(text)[0] == first
        assert words.text(words.tokens(text), "iPhone-Nutzer") == text
    assert words.text(["the"], "„der") == "the"


def test_real_news_comes_back_as_it_was(data):
    for file in sorted((data / "ntrex").glob("*.txt.gz")):
        lines = PROFILES["safe"].apply(pa.array(gzip.decompress(file.read_bytes()).decode().split("\r\n")[:200]))
        same = sum(join(split(line, "xx")) == line for line in lines.to_pylist())
        # These two have spaces between clauses, which are lost.
        assert same >= 190 or file.name.split(".")[1] in ("tha", "lao"), file.name
