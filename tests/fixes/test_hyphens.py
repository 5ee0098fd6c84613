import pytest

from tests.fixing import fixed

COMPOUNDS = [
    ("en", "Slim fit t-shirt."),
    ("en", "A long-tailed or crab-eating macaque."),
    ("en", "An old drive-in cinema."),
    ("en", "A close-up of suede lace-up heels."),
    ("en", "They met face-to-face in a state-of-the-art lab."),
    ("en", "She has a 13-year-old son and twenty-one cats."),
    ("en", "It lies in the south-east of a non-EU country."),
    ("en", "We saw a newly-wed pair under snow-capped peaks."),
    ("en", "It is a 19th-century clock with a high-speed motor."),
    ("en", "A love-hate relationship."),
    ("ru", "Премьер-министр сказал кому-то в Нью-Йорке о военно-морской базе."),
    ("ro", "S-a dus într-o zi."),
]


@pytest.mark.parametrize(("language", "text"), COMPOUNDS)
def test_compounds_are_joined(language, text):
    assert fixed([text.replace("-", " - "), text], language, "detokenise") == [text, text]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Pineapple gift - made out of a bottle."),
        ("en", "A leopard - one of the big cats."),
        ("en", "A walk in the forest - stock image."),
        ("en", "Sales rose by a tenth - up from last year."),
        ("en", "The firm - which is new - posted losses."),
        ("en", "Two old dogs - rescued yesterday."),
        ("en", "A pop-up market - hand made goods, well - priced too."),
        ("en", "It ended 3 - 1, from 2001 - 2005."),
        ("ru", "Интернет - это сеть, а Москва - столица."),
        ("de", "Ein Test - mehr nicht."),
    ],
)
def test_dashes_and_doubtful_ones_stay(language, text):
    assert fixed([text], language, "detokenise") == [text]


def test_a_line_may_have_both():
    assert fixed(["A t - shirt - the best."], "en", "detokenise") == ["A t-shirt - the best."]
