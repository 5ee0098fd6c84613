import pytest

from tests.fixing import fixed, ntrex


@pytest.mark.parametrize(
    ("language", "simplified", "traditional"),
    [
        ("zh", "我们得在天黑前离开。", "我們得在天黑前離開。"),
        ("zh", "吹干头发以后，皇后发现了软件", "吹乾頭髮以後，皇后發現了軟件"),
        ("zh", "著名的邻里看着里面", "著名的鄰里看著裡面"),
        ("zh", "以后", "以後"),
        ("yue", "佢哋喺里面讲嘢", "佢哋喺裏面講嘢"),
    ],
)
def test_chinese(language, simplified, traditional):
    assert fixed([simplified, traditional], language, "simplify") == [simplified, simplified]
    assert fixed([simplified, traditional], language, "traditionalise") == [traditional, traditional]
    assert fixed([simplified, traditional], language) == [simplified, traditional]


def test_other_languages_are_not_converted():
    assert fixed(["国際会議"], "ja", "simplify") == fixed(["国際会議"], "ja", "traditionalise") == ["国際会議"]
    assert fixed(["Мама"], "ru", "serbian_latin") == ["Мама"]
    assert fixed(["Mama"], "en", "serbian_cyrillic") == ["Mama"]


@pytest.mark.parametrize(
    ("latin", "cyrillic"),
    [
        ("Ljubav, džep i Njegoš", "Љубав, џеп и Његош"),
        ("LJUBAV I DŽEP, DA LI VI", "ЉУБАВ И ЏЕП, ДА ЛИ ВИ"),
        ("Lj. Đurić i KONJ", "Љ. Ђурић и КОЊ"),
        ("nadživeti injekciju, konjugacija, Tanjug", "надживети инјекцију, конјугација, Танјуг"),
        ("odžak, nadžak, konj, inje", "оџак, наџак, коњ, иње"),
        ("I Petar I u XIX veku, Luj XIV i Karlo V", "И Петар I у XIX веку, Луј XIV и Карло V"),
        (
            "Vidi https://primer.rs/put, primer.com ili ana@primer.rs",
            "Види https://primer.rs/put, primer.com или ana@primer.rs",
        ),
        ("Twitter-u, iPhone, Google, Müller i New York", "Twitter-у, iPhone, Google, Müller и New York"),
        ("neophodna kocka, prethodni najjači superračunar", "неопходна коцка, претходни најјачи суперрачунар"),
        ("Ima %d od {ukupno} <b>reči</b> na 5 °C", "Има %d од {ukupno} <b>речи</b> на 5 °C"),
    ],
)
def test_serbian(latin, cyrillic):
    assert fixed([latin, cyrillic], "sr", "serbian_cyrillic") == [cyrillic, cyrillic]
    assert fixed([latin, cyrillic], "sr", "serbian_latin") == [latin, latin]


def test_a_russian_word_in_serbian_stays_whole():
    assert fixed(["Реч язык"], "sr", "serbian_latin") == ["Reč язык"]


def test_serbian_news_goes_to_latin_and_back(data):
    """Only lines that are all in Cyrillic: a Latin name that could be Serbian does not come back."""
    lines = fixed(ntrex(data, "srp-Cyrl")[::4], "sr")
    lines = [line for line in lines if not any(char.isascii() and char.isalpha() for char in line)]
    back = fixed(fixed(lines, "sr", "serbian_latin"), "sr", "serbian_cyrillic")
    assert sum(map(str.__eq__, lines, back)) >= 0.98 * len(lines) > 300
