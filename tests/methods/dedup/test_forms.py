"""Matching sees through damage, whichever of the two texts has it and whether or not it was repaired."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from bitextlake.fixes.fix import Use
from bitextlake.fixes.repairing import names_of, repairer
from bitextlake.methods.dedup.forms import Texts, editions
from bitextlake.methods.dedup.matching import LeakIndex, Side

FERRY = "The ferry to the islands will not sail before Thursday."
DEFAULTS = names_of(Use.ALWAYS, Use.IF_NEEDED)


def misread(language, text, encoding):
    return language, text, text.encode(encoding).decode("latin-1")


DAMAGE = [
    ("ro", "Știți că fata așteaptă?", "Ştiţi că fata aşteaptă?"),
    ("ro", "Știi că fata te așteaptă", "ªtii cã fata te aºteaptã"),
    ("fa", "این کتاب است", "اين كتاب است"),
    misread("ru", "Мы должны уйти, пока не стемнело.", "cp1251"),
    misread("cs", "Příště už ten žlutý míč nepůjčím.", "cp1250"),
    misread("cs", "Stejně jako my.", "cp1250"),  # Too little for the fix to be sure.
    misread("ru", "Нет, нет.", "cp1251"),
    ("ru", "Мы скоро вернёмся.", "Мы cкopo вернёмся."),
    ("my", "ဒီနေ့ ရာသီဥတု အရမ်း ကောင်းပါတယ်။", "ဒီေန႔ ရာသီဥတု အရမ္း ေကာင္းပါတယ္။"),
    ("en", "It is late (again).", "It is late -LRB- again -RRB- ."),
    ("en", "It is late (again).", "it is late -lrb- again -rrb- ."),
    ("zh", "我们得走了。", r"{\an8}我们得\N走了。"),
    ("zh", "我们得在天黑前离开。", "我们 得 在 天黑 前 离开 。"),
]
CONVERSIONS = [
    ("zh", "simplify", "這個國家的經濟", "这个国家的经济"),
    ("zh", "traditionalise", "这个国家的经济", "這個國家的經濟"),
    ("sr", "serbian_latin", "Љубав је лепа.", "Ljubav je lepa."),
    ("sr", "serbian_cyrillic", "Ljubav je lepa.", "Љубав је лепа."),
]


def ingested(language, text, fixes=(), profile="safe"):
    """The columns that `pairs` would have for that text, after one that matches nothing."""
    raw = pa.array(["Something else.", text])
    texts, changed_by = repairer(language, fixes, profile).apply(raw)
    return Texts(language, texts, pc.if_else(pc.equal(raw, texts), None, raw), pa.array([None, [*changed_by] or None]))


def matched(line, side, profile="safe"):
    found = LeakIndex([Side("en", [FERRY]), Side(side.language, ["", line])], [profile]).best_matches(side)
    return list(zip(found.row.tolist(), found.line.tolist(), strict=True))


@pytest.mark.parametrize(("language", "clean", "damaged"), DAMAGE)
def test_damage_hides_nothing(language, clean, damaged):
    for line, text in [(damaged, clean), (clean, damaged), (damaged, damaged)]:
        for fixes, profile in [(DEFAULTS, "safe"), ((), "safe"), ((), "tatoeba")]:
            assert matched(line, ingested(language, text, fixes, profile), profile) == [(1, 2)], (line, text, profile)


@pytest.mark.parametrize(("language", "fix", "before", "after"), CONVERSIONS)
def test_a_conversion_hides_nothing(language, fix, before, after):
    converted = ingested(language, before, [fix])
    assert converted.texts[1].as_py() == after
    assert matched(before, converted) == matched(after, converted) == [(1, 2)]
    assert matched(before, ingested(language, after)) == [(1, 2)]


@pytest.mark.parametrize("raw", ["Știți unde?", "Ştiţi unde?", " &#350;ti&#355;i <b>unde</b>?"])
def test_a_text_matches_as_it_was_before_a_users_fix(raw):
    side = Texts("ro", pa.array(["Da.", "Altceva."]), pa.array([None, raw]), pa.array([None, ["mine"]]))
    assert matched("Știți unde?", side) == matched("Știți unde?", side._replace(fixes=None)) == [(1, 2)]


def test_a_language_keeps_its_own_letters():
    assert matched("Beş kişi", ingested("tr", "Beș kiși")) == []


def test_a_piece_may_run_from_a_damaged_line_into_its_neighbours():
    lines = ["We wait.", "It is dark.", r"{\an8}Come\Nback.", "Now.", FERRY, "Nobody knew when the pier would open."]
    [edition] = editions(pa.array(lines), "en", 25)
    assert edition.rows.tolist() == [0, 1, 2, 3, 4]
    pieces = Texts("en", pa.array(["It is dark. Come back. Now. The ferry to", "Come back. The pier would open soon."]))
    found = LeakIndex([Side("en", lines)], ["safe"]).best_matches(pieces)
    assert (found.row.tolist(), found.kinds().to_pylist()) == ([0], ["part"])


def test_clean_lines_have_no_other_edition():
    assert not list(editions(pa.array([FERRY, ""]), "en", 25))


def test_lines_that_are_the_same_once_repaired_are_twins():
    index = LeakIndex([Side("en", ["Come back.", FERRY, r"{\an8}Come back.", "", ""])], ["safe"])
    found = index.matches(Texts("en", pa.array(["come back"])))
    assert {twin for _, twin in index.twins(np.unique(found.line).tolist())} == {0, 2}
