import pytest

from bitextlake.audit.scheme import load_scheme, shipped_schemes
from bitextlake.base.errors import UserError

OWN = "good: [yes]\nlevels:\n- question: Good?\n  answers: [{label: yes, title: Yes}, {label: no, title: No}]\n"


def test_the_shipped_schemes():
    found = {name: load_scheme(name) for name in shipped_schemes()}
    assert {name: (" ".join(s.labels + s.flag_labels), s.good) for name, s in found.items()} == {
        "cceval": ("0 1 2 3 4", ["4", "3"]),
        "paper": ("WL ML MC RC MA CB LQ RT NR PR", ["RT"]),
        "paracrawl": ("L A T MT E F V", ["V", "F"]),
    }


@pytest.mark.parametrize(
    ("cell", "label"), [(" rt\xa0", "RT"), ("LQT", "LQ"), ("Wrong language", "WL"), ("P", None), ("", None)]
)
def test_labels_as_people_type_them(cell, label):
    assert load_scheme("paper").label_in(cell, "a:1") == label


def test_a_users_own(work):
    assert load_scheme(str(work.write("own.yaml", OWN))).labels == ["yes", "no"]
    for old, new, message in (
        ("[yes]", "[maybe]", "good must list"),
        ("No}", "No, key: u}", "used twice"),
        ("levels", "level", "levels"),
    ):
        with pytest.raises(UserError, match=message):
            load_scheme(str(work.write("own.yaml", OWN.replace(old, new))))
