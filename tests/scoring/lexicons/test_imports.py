import gzip

import pytest

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.methods.lexicon.learning import completed
from bitextlake.scoring.lexicons.imports import Resources

ENTRIES = [("house", "haus", 0.75), ("house", "heim", 0.25), ("home", "heim", 1.0), ("building", "haus", 1.0)]
PLAIN = "".join(f"{a}\t{b}\t{p}\n" for a, b, p in ENTRIES)
MOSES = "".join(f"{b} {a} {p:.7f}\n" for a, b, p in [*ENTRIES, ("NULL", "haus", 1), ("house", "die", 1e-7)])


def read(work, content, langs="en-de"):
    files = [str(work.write("forward", content)), str(work.write("backward", "haus house 1\n"))]
    return Resources.find(Direction.parse(langs), None, files if langs == "en-de" else files[::-1], None).read()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\t", " ").replace("\n", " \r\n") + "\r\n",
        PLAIN.replace(".", ",").encode("utf-16"),
        PLAIN.encode("utf-8-sig"),
        gzip.compress(MOSES.encode(), mtime=0),
    ],
)
@pytest.mark.parametrize("langs", ["en-de", "de-en"])
def test_a_dictionary_as_tools_write_it(work, content, langs):
    assert [tuple(row.values()) for row in read(work, content, langs)[0].translations.to_pylist()] == ENTRIES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "house,haus,0.5\n", "forward:5 is not two words and a probability"),
        ("house haus 17\n", "forward:1 is not two words and a probability"),
        ("house haus 0.9 0.8\n", "forward:1 is not two words and a probability"),
        ("house haus 1\rdog hund 1\r", "CR alone"),
        ("12 7 0.5\n13 7 0.5\n", "numbers in place of words"),
        ("", "has no entry"),
        (b"caf\xe9 kaffee 1\n", "Line 1 of .*forward is not valid UTF-8"),
    ],
)
def test_what_is_no_dictionary_is_refused(work, content, message):
    with pytest.raises(UserError, match=message):
        read(work, content)


def test_a_glossary_is_read_as_written(work):
    assert read(work, "house\tHaus\t1\nhouse\tHeim\t1\nice cream\tEis\t1\n")[0].translations["word"].to_pylist() == [
        "house",
        "house",
        "ice cream",
    ]


def test_real_dictionaries_give_their_own_word_lists_and_cannot_be_swapped(data):
    files = [str(data / "lexacc-original/dict" / name) for name in ("en_de.gz", "de_en.gz")]
    english, german = completed(Resources.find(Direction("en", "de"), None, files, None).read())
    assert {"the", "of"} <= set(english.function_words)
    assert {"en", "n", "e"} <= set(german.endings)
    with pytest.raises(UserError, match="Swap the two"):
        Resources.find(Direction("en", "de"), None, files[::-1], None).read()
