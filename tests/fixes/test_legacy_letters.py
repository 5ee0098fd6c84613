import pytest

from tests.fixing import fixed


@pytest.mark.parametrize(
    ("language", "legacy", "standard"),
    [
        ("ro", "Ştiţi", "Știți"),
        ("ro", "Ştefan și Lukaşenko aşteaptă la Iaşi", "Ștefan și Lukașenko așteaptă la Iași"),
        ("ro", "Hakan Şükür şi Mehmet Şimşek Doğan", "Hakan Şükür și Mehmet Şimşek Doğan"),
        ("ro", "şi o sã vinǎ din São Paulo la Maracanã", "și o să vină din São Paulo la Maracanã"),
        ("ro", "Urmǎrea o politică", "Urmărea o politică"),
        ("ro", "Un café şi un ceai", "Un café și un ceai"),
        ("fa", "كتاب", "کتاب"),
        ("fa", "اين", "این"),
        ("fa", "ﻣﯽﺭﻭﻡ", "می\u200cروم"),
        ("fa", "اين را گفت: «طلب العلم فريضة على كل مسلم»", "این را گفت: «طلب العلم فريضة على كل مسلم»"),
        ("ur", "يہ كتاب ہے", "یہ کتاب ہے"),
        ("ps", "دا كتاب دي", "دا کتاب دي"),
        ("ar", "ﺍﻟﺴﻼﻡ ﻋﻠﻴﻜﻢ ﷺ", "السلام عليكم ﷺ"),
        ("mn", "Єнєєдєр бїгд", "Өнөөдөр бүгд"),
        ("hr", "Ðakovo i ǈubljana", "Đakovo i Ljubljana"),
        ("nl", "ĳs", "ijs"),
        ("en", "diﬀerent ﬁles", "different files"),
        ("el", "∆εν είµαι 5 µm", "Δεν είμαι 5 µm"),
        ("th", "น\u0e4d\u0e49า น\u0e49\u0e4dา เเละ", "น้ำ น้ำ และ"),
        ("lo", "ຄ\u0ecdາ ເເລະ", "ຄຳ ແລະ"),
        ("ml", "അവന\u0d4d\u200d", "അവൻ"),
        ("bn", "হঠাত\u09cd\u200d", "হঠাৎ"),
        ("zh", "⼀个⼈", "一个人"),
        ("ja", "⿊い ｶﾞｲﾄﾞ (ﾉ^o^)ﾉ", "黒い ガイド (ﾉ^o^)ﾉ"),
    ],
)
def test_the_standard_letters(language, legacy, standard):
    assert fixed([legacy, standard], language) == [standard, standard]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("tr", "Beşiktaş şimdi"),
        ("ro", "Beşiktaş și Steaua"),
        ("ar", "كتاب في البيت"),
        ("fa", "ذهبت الطالبة إلى المدرسة في الصباح"),  # Arabic
        ("ar", "ﺍﻟﺴﻼﻡ ﻋﻠﻴﻜﻢ"[::-1]),  # stored in visual order
        ("ro", "Bu akşam işten sonra buluşalım mı?"),  # Turkish
        ("ro", "Cuvântul irmã înseamnă soră"),
        ("ro", "Chega amanhã"),
        ("ro", "Se spune nǐ hǎo lui Ţāhir și lui Nguyễn"),
        ("fa", "إِيَّاكَ نَعْبُدُ وَإِيَّاكَ نَسْتَعِينُ"),
        ("fa", "هذا كتاب جميل"),
        ("ur", "حدیث میں ہے: إنما الأعمال بالنيات"),
        ("ur", "سنڌي ٻولي"),  # Sindhi
        ("fa", "زه ښه يم"),  # Pashto
        ("mn", "Україна є моєю країною"),
        ("hr", "SIGURÐUR i Þór"),
        ("uk", "Її є"),
        ("mn", "Київ хотод өнөөдөр"),
        ("is", "VERÐ"),
        ("zh", "部首“⼈”"),
        ("lo", "ບໍ່ ພໍ"),
    ],
)
def test_what_stays(language, text):
    assert fixed([text], language) == [text]
