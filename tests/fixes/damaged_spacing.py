"""Tokenises and segments all of NTREX, and counts the lines that come back exactly with the defaults of `ingest`.

python -m tests.fixes.damaged_spacing DATA
"""

import random
import re
import sys
from functools import partial
from pathlib import Path

import pyarrow as pa
import rjieba
from icu4py.breakers import WordBreaker
from sacrebleu.tokenizers.tokenizer_ja_mecab import TokenizerJaMecab
from sacremoses import MosesTokenizer

from bitextlake.base.languages import Direction, language
from bitextlake.fixes.options import FixOptions
from tests.fixing import fixed, ntrex

SPACED = (
    "arb bos bul ces deu ell eng est fas fra hin hrv isl ita lav lit mkd mlt mon pol por ron rus slv sqi srp-Cyrl "
    "srp-Latn tur"
)
UNSPACED = "zho-CN jpn tha lao"


def as_subtitle(line, chance):
    """With a break for one of its spaces, or else between two ideographs."""
    if gaps := list(re.finditer("(?<=[!-\u2fff]) |(?<=[一-鿿])(?=[一-鿿])", line)):
        gap = chance.choice(gaps)
        line = f"{line[: gap.start()]}\\N{line[gap.end() :]}"
    return chance.choice(["%s", r"{\an8}%s", r"{\i1}%s{\i0}", r"{\pos(10,20)\c&H00FFFF&}%s", "{y:i}%s"]) % line


def icu(code):
    return lambda line: " ".join(WordBreaker(line, code))


def pulled_apart(line):
    return re.sub(r"&(#?)(\w+);", r"& amp ; \1\2 ;", line)


def spacy_tokens(code):
    import spacy

    tokeniser = spacy.blank(code).tokenizer
    return lambda line: " ".join(token.text for token in tokeniser(line))


def damages():
    """The name of each, its language, what it does to a line, and what is to come back if not that line."""
    for name in SPACED.split():
        tokenise = partial(MosesTokenizer(language(name)).tokenize, return_str=True)
        escaped = partial(tokenise, aggressive_dash_splits=True)
        yield "sacremoses", name, escaped, str
        yield "escapes", name, lambda line, own=escaped: pulled_apart(own(line)), partial(tokenise, escape=False)
    for name in ("eng", "deu", "fra", "ita", "pol", "por", "ron", "rus"):
        yield "spaCy", name, spacy_tokens(language(name)), str
    for name in f"{SPACED} {UNSPACED}".split():
        yield "subtitles", name, partial(as_subtitle, chance=random.Random(0)), str
    segmenters = {name: icu(language(name)) for name in UNSPACED.split()}
    segmenters["zho-CN"] = lambda line: " ".join(rjieba.cut(line))
    for name, segment in segmenters.items():
        yield "segmented", name, segment, str
        squeezed = TokenizerJaMecab() if name == "jpn" else lambda line, own=segment: " ".join(own(line).split())
        yield "segmented, without the real spaces", name, squeezed, str


if __name__ == "__main__":
    print("Damage | Language | Back | The same, from line 1,001")
    for damage, name, do, expected in damages():
        code = language(name)
        sound = fixed(ntrex(Path(sys.argv[1]), name), code)
        damaged, choice = pa.array(map(do, sound)), FixOptions().fix_choice(Direction("en", code))
        needed = [] if damage == "escapes" else choice.needed_by(damaged, code)
        back = choice.apply(damaged, code, needed).texts.to_pylist()
        same = list(map(str.__eq__, back, fixed(list(map(expected, sound)), code)))
        print(damage, name, *(f"{sum(part) / len(part):.1%}" for part in (same, same[1000:])), sep=" | ")
