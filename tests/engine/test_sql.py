"""The expected values are Spark's, which `make test-spark` confirms."""

import pytest

from bitextlake.base.errors import UserError
from bitextlake.engine.rows import small_frame
from bitextlake.engine.sail_sql import for_sail
from bitextlake.engine.users_sql import condition_on, without_strings

SCORES = [1e-17, 0.45000000000000007, 0.6999999999999999, 0.7, -0.5, 1e20]
TEXTS = ["Room 12", "Raum ١٢", "Größe", "a+b", "„so“", "a\u00a0b", "0.45", "a\\d"]


def matching(values, ddl, condition):
    rows = small_frame([{"n": n, "x": value} for n, value in enumerate(values)], f"n INT, x {ddl}")
    return sorted(row.n for row in rows.where(condition_on(rows, condition, "--where")).collect())


@pytest.mark.every_engine
@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("x > 0.0", [0, 1, 2, 3, 5]),
        ("0.45 < x AND x < .7", [1, 2]),
        ("x >= 0.7", [3, 5]),
        ("x > -0.5 and x<=0.45", [0]),
        ("x BETWEEN -0.5 AND 0.45", [0, 4]),
        ("x NOT BETWEEN 0.0 AND 0.7 /* it's 0.1 */", [4, 5]),
        ("x IN (0.7, -0.5, 0.45)", [3, 4]),
        ("23 > 1.15 * 20 + n - 1.0", [0]),
        ("n * 0.1 = 0.3", [3]),
    ],
)
def test_decimal_literals(condition, expected):
    assert matching(SCORES, "DOUBLE", condition) == expected


@pytest.mark.every_engine
@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (r"x RLIKE '\\d\\d$'", [0, 6]),
        (r"x rlike r'(?U)\d\d$'", [0, 1, 6]),
        (r"regexp_like(x, '^[\\w.]+$')", [6]),
        (r"x NOT RLIKE '\\s'", [2, 3, 4, 5, 6, 7]),
        (r"x RLIKE r'^\S\W\S$'", [3, 5, 7]),
        (r"x RLIKE '\\p{Punct}'", [3, 6, 7]),
        (r"x RLIKE '^\\p{L}+$'", [2]),
        (r"x RLIKE '\\\\d'", [7]),
        (r"x RLIKE '(?iu)GRÖ'", [2]),
        (r"size(split(x, '\\s+')) = 2", [0, 1]),
        (r"regexp_replace(x, '(\\d+)', '$1a') = 'Room 12a'", [0]),
        (r"x = '0.45' OR x = 'a\\d'", [6, 7]),
    ],
)
def test_regular_expressions(condition, expected):
    assert matching(TEXTS, "STRING", condition) == expected


@pytest.mark.parametrize(
    ("condition", "message"),
    [("x RLIKE '(?<=a)b'", "--engine spark"), (r"x RLIKE '(a)\\1'", "--engine spark"), ("x RLIKE '(?i)ü'", "iu")],
)
def test_what_sail_cannot_mean_is_refused(condition, message):
    with pytest.raises(UserError, match=message):
        for_sail(condition)


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        (r"""b = "kept" OR a = 'it\'s kept' """, "b = OR a ="),
        ("a /* it's */ AND kept -- isn't", "a AND kept"),
        (r"a = r'\' OR kept OR b = 'c'", "a = OR kept OR b ="),
    ],
)
def test_only_names_and_keywords_are_searched(sql, words):
    assert without_strings(sql).split() == words.split()
