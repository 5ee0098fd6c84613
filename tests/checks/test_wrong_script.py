import pytest

from bitextlake.checks.writing_systems import by_writing_system, fitting_scripts, promised_script, usual_scripts
from tests.checking import reasons

ECONOMY, LEAVE = "The economy of this country", "We have to leave before it gets dark."
CASES = [
    ("en-zh-Hans", ECONOMY, "这个国家的经济", False),
    ("en-zh-Hans", ECONOMY, "這個國家的經濟", True),
    ("eng_Latn-zho_Hant", ECONOMY, "这个国家的经济", True),
    ("en-zh-TW", ECONOMY, "這個國家的經濟", False),
    ("en-zh", ECONOMY, "這個國家的經濟", False),
    ("en-zho_Hani", ECONOMY, "這個國家的經濟", False),
    ("en-zh-Hant", "I am a person.", "我是人。", False),
    ("en-zh-Hans", "About Microsoft Visual Studio Code", "关于 Microsoft Visual Studio Code", False),
    ("en-zh-Hans", "About Microsoft Visual Studio Code", "關於 Microsoft Visual Studio Code", True),
    ("en-zh", "See https://www.example.org/downloads/latest", "见 https://www.example.org/downloads/latest", False),
    ("en-zh", ECONOMY, "zhege guojia de jingji", True),
    ("en-zh", "Thank you.", "ありがとう。", True),
    ("en-ru", LEAVE, "My dolzhny uyti, poka ne stemnelo.", True),
    ("en-ru", "Hi, how are you?", "Privet, kak dela?", True),
    ("en-ru", "Buy a Samsung Galaxy Ultra", "Купите Samsung Galaxy Ultra", False),
    ("en-ru", "Okay", "OK", False),
    ("en-ru", "The new phone", "iPhone 12", False),
    ("en-ru", "The Google Chrome browser", "Google Chrome", False),
    ("en-ru", "12:30", "12.30", False),
    ("en-ru", "Да, конечно", "Конечно", True),
    ("en-de", "Pi", "π", False),
    ("en-de", "Yes", "是", True),
    ("en-sr", LEAVE, "Moramo da odemo pre nego što padne mrak.", False),
    ("en-sr", LEAVE, "Морамо да одемо пре него што падне мрак.", False),
    ("en-sr-Cyrl", LEAVE, "Moramo da odemo pre nego što padne mrak.", True),
    ("en-sr-Latn", "Yes.", "Да.", True),
    ("en-ja", "Tokyo Stock Exchange", "東京証券取引所", False),
    ("en-jpn_Jpan", "Tokyo Stock Exchange", "東京証券取引所", False),
    ("en-jpn_Hira", "It is a camera.", "これはカメラです。", False),
    ("en-jpn_Hani", "It is the exchange.", "証券取引所です。", False),
    ("en-ja", "Thank you.", "감사합니다.", True),
    ("en-ko", "Thank you.", "감사합니다.", False),
    ("en-kor_Hang", "Republic of Korea", "大韓民國", False),
    ("en-kor_Kore", "Thank you.", "감사합니다.", False),
    ("en-ur-Aran", "Thank you very much.", "بہت شکریہ", False),
    ("en-de-Latf", "Thank you very much.", "Vielen herzlichen Dank.", False),
    ("en-ru-Zyyy", "Thank you.", "Спасибо.", False),
    ("en-hi", LEAVE, "Hamein andhera hone se pehle nikalna hoga.", True),
    ("en-hi-Latn", LEAVE, "Hamein andhera hone se pehle nikalna hoga.", False),
    ("en-tlh", "Thank you.", "Спасибо.", False),
]


@pytest.mark.parametrize(("langs", "src", "tgt", "fails"), CASES)
def test_wrong_script(langs, src, tgt, fails):
    assert ("wrong_script" in reasons(src, tgt, langs)) == fails


def test_the_scripts_of_languages():
    expected = {
        "en": "Latn",
        "zh": "Hans Hant",
        "uz": "Arab Cyrl Latn",
        "nb": "Latn",
        "pbt": "Arab",
        "cnr": "Cyrl Latn",
    }
    expected |= {"crh": "Cyrl Latn", "pa": "Arab Guru", "ko": "Kore", "tlh": ""}
    assert {code: " ".join(usual_scripts(code)) for code in expected} == expected
    assert fitting_scripts("tlh", "Latn") == ("Latn",)


def test_a_converting_fix_takes_the_promise_along():
    assert promised_script("zh", "Hant", ["simplify"]) == "Hans"
    assert promised_script("en", "Latn", ["serbian_cyrillic"]) == "Latn"
    assert promised_script("zh", None, ["simplify"]) is None


def test_shares_go_by_the_languages_own_scripts():
    measured = {"Hans": 5, "Hant": 2, "Hani": 3, "Jpan": 1}
    assert by_writing_system("zh", measured) == {"Hans": 5, "Hant": 2, "Jpan": 1}
    assert by_writing_system("ja", measured) == {"Jpan": 11}
