import pytest

from bitextlake.fixes.repairing import fix_for
from bitextlake.text.normalise import safe
from tests.fixes.damaged_letters import misread
from tests.fixing import fixed


def test_russian_and_romanian():
    assert fixed(["Ìû äîëæíû óéòè, ïîêà íå ñòåìíåëî."], "ru") == ["Мы должны уйти, пока не стемнело."]
    assert fixed(["ªtii cã fata te aºteaptã"], "ro") == ["Știi că fata te așteaptă"]


SOUND = [
    ("ru", "cp1251 koi8-r cp866 iso8859-5", "Вчера мы купили новый iPhone."),
    ("ru", "cp1251 koi8-r", "ВЫХОДА НЕТ"),
    ("ru", "cp1251 koi8-r", "выхода нет"),
    ("ru", "cp1251 koi8-r", "Да."),
    ("uk", "cp1251 koi8-u", "Її батько ще не повернувся з Києва."),
    ("sr", "cp1251", "Ђаци су се вратили кући."),
    ("sr", "cp1250", "Đaci su se vratili kući."),
    ("kk", "kz1048", "Бүгін күн өте жақсы, біз қалаға барамыз."),
    ("el", "cp1253 iso8859-7", "Άργησα, γιατί έχασα το τρένο."),
    ("he", "cp1255", "אנחנו צריכים ללכת לפני שיחשיך."),
    ("ar", "cp1256 iso8859-6", "يجب أن نغادر المدينة قبل حلول الظلام."),
    ("th", "cp874", "เราต้องไปก่อนที่จะมืด"),
    ("zh", "gbk", "我们得在天黑前离开。"),
    ("zh", "gbk big5", "我們得在天黑前離開。"),
    ("ja", "shift-jis euc-jp", "暗くなる前にホテルを出よう。"),
    ("ko", "euc-kr", "어두워지기 전에 떠나야 해요."),
    ("cs", "cp1250 iso8859-2", "Příliš žluťoučký kůň úpěl."),
    ("cs", "cp1250", "Před rokem »to« nebylo v Excelu®."),
    ("sk", "cp1250 iso8859-2", "Veľmi sa teším, že môžeš prísť."),
    ("pl", "cp1250 iso8859-2", "Zażółć gęślą jaźń."),
    ("pl", "cp1250", "Gdańsk"),
    ("hu", "iso8859-2", "Az első szerződés megszűnt."),
    ("sl", "cp1250", "Nič ne reče."),
    ("ro", "iso8859-16", "„Știu că ești aici”"),
    ("lt", "cp1257 iso8859-13", "„Ačiū už jūsų pagalbą“"),
    ("lv", "cp1257", "Mēs šodien ēdām ķiršus."),
    ("tr", "cp1254", "İşte ağaçların altındayız."),
    ("mt", "iso8859-3", "Iż-żiemel ġie lura ħafna drabi."),
]


@pytest.mark.parametrize(("language", "pages", "text"), SOUND)
def test_misread_text_comes_back_and_sound_text_stays(language, pages, text):
    texts = [misread(text, page, reader) for page in pages.split() for reader in ("cp1252", "latin-1")]
    assert fixed([text, *texts], language) == [text] * (1 + len(texts))


WESTERN = [
    *("São Paulo", "Nº 5", "nº 5", "1ª", "3º", "20ºC", "Genève", "Þór", "Sigurður", "Alþingi", "Tromsø", "Søren Bøe"),
    *(
        "Liège",
        "Molièra",
        "Gruyère",
        "España",
        "El Niño",
        "piña colada",
        "¿Qué?",
        "¡Hola!",
        "crème brûlée",
        "à la carte",
    ),
    *("Forlì", "Niccolò", "Perù", "Citroën", "Nîmes", "Château", "Maracanã", "João Guimarães", "informação", "Camões"),
    *("Tõnu", "Umeå", "Åland", "Næss", "Orbán", "Rosický", "Françoise", "façade", "naïve", "cœur", "tête-à-tête"),
    *(
        "5 m³",
        "2 yd³",
        "tekst³",
        "przypis¹",
        "10 km³",
        "£5",
        "¥300",
        "5 µm",
        "±2",
        "¾",
        "©Reuters",
        "Windows®",
        "«Metro»",
        "Home»",
        "»»»",
        "I’m “in”",
    ),
]


@pytest.mark.parametrize("language", ["cs", "sk", "pl", "hu", "sl", "hr", "sr", "ro", "lt", "lv", "tr", "mt"])
def test_western_names_and_signs_stay(language):
    """Also in a text that has no letter of its own language to show that it is sound."""
    texts = [*WESTERN, *(f"To je {word} a ne jinak." for word in WESTERN)]
    assert list(map(fix_for("code_page", language).repair, texts)) == texts


@pytest.mark.parametrize("language", ["ru", "el", "he", "ar", "th", "zh", "ja", "ko"])
def test_western_text_on_a_side_of_another_script_stays(language):
    texts = [*WESTERN, "L'élève a été créé à Orléans.", "Það þýðir ekki að hætta.", "Hyvää päivää", "ÿÿÿÿ", "Мы в São"]
    assert list(map(fix_for("code_page", language).repair, texts)) == texts


@pytest.mark.parametrize(("language", "text"), [(language, text) for language, _, text in SOUND])
def test_misread_utf8_is_left_to_normalising(language, text):
    damaged = misread(text, "utf-8")
    assert fixed([damaged], language) == [safe(damaged)]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("mt", "AÄ Ä etta r-regoli"),  # Bytes are gone.
        ("ro", "Mul�umesc"),
        ("sk", "Pri pouÅ¾itÃ materiÃ¡lov"),
        ("he", misread("אנחנו הולכים לים עם הילדים"[::-1], "cp1255")),  # stored in visual order
        ("de", "Ìû äîëæíû óéòè"),
        ("cs", "Řekl pøece"),  # No misreading gives Ř.
    ],
)
def test_what_is_not_certain_stays(language, text):
    assert fixed([text], language) == [safe(text)]


@pytest.mark.parametrize("text", ["Ni&egrave; ne re&egrave;e.", misread("Niè ne reèe.", "utf-8")])
def test_damage_that_normalising_uncovers(text):
    assert fixed([text], "sl") == ["Nič ne reče."]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("hu", "Il est sûr que le goût du mûrier lui plaît en août."),
        ("tr", "Það er gott að sjá þig, ég þarf að fara."),
        ("lv", "Ea mâine va veni în România, când poate."),
        ("lt", "Është një ditë e mirë për të gjithë."),
        ("pl", "Você vê que ele lê três livros por mês."),
        ("ru", "à â ç é è ê ë î ï ô"),
    ],
)
def test_a_line_in_a_wrong_language_stays(language, text):
    assert fixed([text], language) == [text]


def test_windows_punctuation_in_iso_text():
    assert fixed(["· Broj le¾ajeva"], "hr") == ["· Broj ležajeva"]
    assert fixed(["„Èasto – v¹echny své potøeby“"], "cs") == ["„Často – všechny své potřeby“"]


def test_misread_text_that_had_look_alikes():
    damaged = misread("Oвo je гeниjaлaн прoизвoд", "cp1251")
    assert fixed([damaged], "sr") == ["Ово је генијалан производ"]


def test_symbols_that_were_added_later_stay():
    assert fixed(["\ufeffÌû äîëæíû óéòè 🙂"], "ru") == ["Мы должны уйти 🙂"]
