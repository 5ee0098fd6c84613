"""What holds for all the fixes of letters."""

import random

import pyarrow as pa
import pytest

from bitextlake.base.languages import language
from bitextlake.fixes.repairing import fix_for, repairer
from tests.fixes.damaged_letters import DAMAGES, outcome
from tests.fixing import ntrex

FIXES = ["code_page", "zawgyi", "legacy_letters", "look_alike_letters"]


@pytest.mark.parametrize(("name", "kind"), DAMAGES)
def test_damaged_news_comes_back(data, name, kind):
    lines, damaged, lost = outcome(data, name, kind, slice(None, None, 10))
    assert damaged > len(lost)
    assert len(lost) <= 0.02 * lines, lost


def test_sound_news_changes_only_where_it_has_real_damage(data):
    changed = {}
    for file in data.glob("ntrex/*.txt.gz"):
        name = file.name.split(".")[1]
        repaired = repairer(language(name), FIXES).apply(pa.array(ntrex(data, name)))
        changed |= {(name, fix): rows.sum() for fix, rows in repaired.changed_by.items()}
    assert changed == {
        ("bul", "look_alike_letters"): 1,
        ("ell", "legacy_letters"): 1,  # the micro sign for μ
        ("fas", "legacy_letters"): 7,  # Arabic kaf and yeh
        ("lao", "legacy_letters"): 297,  # ຳ in two parts
        ("mkd", "look_alike_letters"): 2,
        ("mon", "look_alike_letters"): 7,
        ("srp-Cyrl", "look_alike_letters"): 499,  # Latin a, e, j and o throughout some documents
    }


PIECES = [
    *"aceoCHXIjsnk  .-&;%\\èøìãºþª³¹¾ðýõÃÄàáâäåîïÌû\x9a\x8d\xad\xa0şţșŞİасеоСНХјжкЉєөοΑΔµλكيیﻣﯽﺭةﬁเ\u0e4d\u0e49า⼈人ｶﾞ",
    *"后後里裡发干著ေကျြ္်ာို့႔ၤ၀",
    *("&egrave;", "Ã¨", "ñòåì", "lj", "dž", "ال", "\u0327", "\u0301"),
]


@pytest.mark.parametrize(
    "chosen",
    [
        *("en", "cs", "sl", "ro", "lt", "tr", "ru", "uk", "mn", "el", "fa", "ar", "th", "my", "ja", "sr", "zh"),
        *("sr serbian_latin", "sr serbian_cyrillic", "zh simplify", "zh traditionalise"),
    ],
)
def test_applying_twice_changes_nothing(chosen):
    code, *further = chosen.split()
    fixes, chance = repairer(code, FIXES + further), random.Random(0)
    # Each text draws on a few neighbouring pieces, so that it is often of one kind, as real damage is.
    pools = [PIECES[start : start + 14] + chance.sample(PIECES, 2) + [" "] for start in range(len(PIECES))]
    texts = ["".join(chance.choices(pool, k=chance.randint(1, 12))) for pool in pools * 4]
    once = fixes.apply(pa.array(texts))
    assert once.changed_by
    assert fixes.apply(once.texts).texts.to_pylist() == once.texts.to_pylist()
    for name in FIXES + further:  # The cheap tests lose nothing.
        fix = fix_for(name, code)
        if signs := set(fix.signs()):
            picked = fix.suspects(once.texts) & [not signs.isdisjoint(text) for text in once.texts.to_pylist()]
            passed_over = once.texts.filter(~picked).to_pylist()
            assert list(map(fix.repair, passed_over)) == passed_over
