import re

import pytest

from tests.fixing import fixed

LATIN, CYRILLIC, GREEK = "aceiopxyjACEHIKMOPTX", "асеіорхујАСЕНІКМОРТХ", "aceiοpxyjΑCΕΗΙΚΜΟΡΤΧ"


def swapped(text, other):
    """Letters in brackets become their twins of the other script."""
    table = str.maketrans(LATIN + other, other + LATIN)
    return re.sub(r"\[(.+?)\]", lambda match: match[1].translate(table), text)


@pytest.mark.parametrize(
    ("language", "other", "text"),
    [
        ("ru", CYRILLIC, "[С]пасибо, х[о]р[о]ш[о]"),
        ("ru", CYRILLIC, "[А] [о]н[а] ушл[а] [с] ним в BBC, где витамин C"),
        ("ru", CYRILLIC, "Компания [M]icrosoft в [X]I[X] веке"),
        ("uk", CYRILLIC, "Зам[і]сть ц[і]ни"),
        ("sr", CYRILLIC, "Ово [је] мо[ј]а н[о]ва књига"),
        ("sr", CYRILLIC, "Ovo [je] m[oja] knjig[a]"),
        ("el", GREEK, "[Τ]ο αδύνατ[ο] [ΑΝΤΙ]ΓΡΑΦΟ"),
        ("en", CYRILLIC, "Th[e] tr[ai]n h[a]s [a] d[e]l[ay]"),
        ("en", GREEK, "[T]he bl[o]g"),
    ],
)
def test_look_alikes_become_the_letters_of_their_word(language, other, text):
    sound, damaged = re.sub(r"[][]", "", text), swapped(text, other)
    assert damaged != sound
    assert fixed([damaged, sound], language) == [sound, sound]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ru", "Нет ни iPhone-а, ни iPhoneа, пришла SMS-ка или SMSка"),
        ("ru", "Он PCшник и пьёт витаминC"),
        ("ru", "Это бóльшая часть, а переменная c равна x"),
        ("ru", "Слово свiт здесь чужое"),  # Russian has no і.
        ("ru", "Не найден %cфайл \\aтут"),
        ("el", "Η διαφορά ΔT είναι 5 MΩ ή 3 μA"),
        ("ru", "Это росá, ухá и сéра"),  # stress marks
        ("uk", "Ще %liхв %lluс"),
        ("ru", "Это TOCСПЕЦ"),
        ("mk", "Сè е добро"),
        ("ce", "Iа, Iахар"),  # for the palochka
        ("ru", "По-чеченски ТIе, по-старому сiе, а на плакате Zа"),
        ("sr", "Рад у Linuxу и на CDа"),
        ("bg", "Имената са ПРЕФИКСaa и ПРЕФИКСab"),
        ("ru", "Шаблон [a-zа-я] или [A-ZА-Яа-я], если Tмакс = 5"),
        ("el", "^[nNοΟ]"),
        ("el", "Το πεπτίδιο Aβ και η γραμμή Hα"),
        ("en", "The site аpple.com is a fake"),
        ("en", "TNFα, NF-κB, 5 μg, hν and KoЯn"),
        ("en", "The Russian word сор means litter"),
    ],
)
def test_words_that_are_mixed_on_purpose_stay(language, text):
    assert fixed([text], language) == [text]
