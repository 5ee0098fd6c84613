"""How texts reach the fixes, and all the default fixes together."""

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bitextlake.base.languages import Direction, language
from bitextlake.fixes.fix import Fix
from bitextlake.fixes.options import FixOptions
from bitextlake.fixes.repairing import Repairer
from bitextlake.text.normalise import safe
from tests.fixing import ntrex

CHARACTERS = "ab &;şŞя€あ𝄞"


class Replace(Fix):
    def __init__(self, old, new):
        self.name, self.old, self.new = old, old, new

    def signs(self):
        return self.old

    def repair(self, text):
        return text.replace(self.old, self.new)


@given(st.lists(st.text(CHARACTERS, max_size=6), max_size=8), st.sets(st.sampled_from("aşя€あ𝄞"), min_size=1))
def test_the_signs_find_the_texts_that_a_plain_search_does(texts, signs):
    repaired = Repairer([Replace(sign, "x") for sign in signs], "safe").apply(
        pa.array(["first", *texts], pa.string())[1:]
    )
    table = dict.fromkeys(map(ord, signs), "x")
    assert repaired.texts.to_pylist() == [safe(text).translate(table) for text in texts]
    expected = {sign: [sign in text for text in texts] for sign in signs if sign in "".join(texts)}
    assert {name: rows.tolist() for name, rows in repaired.changed_by.items()} == expected


def test_a_fix_sees_what_normalising_or_a_later_fix_uncovers():
    repaired = Repairer([Replace("ş", "ș"), Replace("я", "ş")], "safe").apply(pa.array(["&#351;", "s\u0327", "я", "s"]))
    assert repaired.texts.to_pylist() == ["ș", "ș", "ș", "s"]
    assert repaired.changed_by["ş"].tolist() == [True, True, True, False]


def test_on_published_ntrex_the_defaults_change_only_known_damage_and_only_once(data):
    changed = {}
    for name in sorted(file.name.split(".")[1] for file in data.glob("ntrex/*.txt.gz")):
        code, lines = language(name), pa.array(ntrex(data, name))
        choice = FixOptions().fix_choice(Direction("en", code))
        assert choice.needed_by(lines, code) == [], name
        once = choice.apply(lines, code)
        for fix, rows in once.changed_by.items():
            changed.setdefault(fix, {})[name] = rows.sum()
        if once.changed_by:
            assert choice.apply(once.texts, code) == (once.texts, {})
    look_alikes = {"srp-Cyrl": 499, "mon": 7, "mkd": 2, "bul": 1}
    legacy = {"lao": 297, "fas": 7, "ell": 1}
    assert changed == {"look_alike_letters": look_alikes, "legacy_letters": legacy}
