import pyarrow as pa
import pytest

from bitextlake.fixes.repairing import fix_for
from tests.fixing import fixed


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("zh", "我们 得 在 天黑 前 离开 。", "我们得在天黑前离开。"),
        ("zh", "我 们 得 在 天 黑 前 离 开", "我们得在天黑前离开"),
        ("zh", "我们  得  在  天黑  前  离开", "我们得在天黑前离开"),
        ("zh", "我们   得   在   天黑   前   离开", "我们得在天黑前离开"),
        ("zh", "我们 得 走，他 也 得 走。", "我们得走，他也得走。"),
        ("zh", "比利 · 格雷 （ Billy Graham ） 有 3 . 5 万 元 。", "比利·格雷（Billy Graham）有3.5万元。"),
        ("zh", "他 叫 J ö rg 。", "他叫Jörg。"),
        ("zh", "我 用 i P h o n e 了", "我用iPhone了"),
        ("zh", "我们 用   Big   Sur   系统 。", "我们用 Big Sur 系统。"),
        ("zh", "中 @-@ 美 关系 很 &quot; 重要 &quot; 。", '中-美关系很"重要"。'),
        ("zh", "我们 得 离开 。".encode().decode("latin-1"), "我们得离开。"),
        ("ja", "私 は Fox News を 見 ます 。", "私はFox Newsを見ます。"),
        ("ja", "私 は Fox News \u3000 を 見 ます 。", "私はFox News を見ます。"),
        ("th", "ฝน ตก หนัก มาก   เรา จึง อยู่ บ้าน", "ฝนตกหนักมาก เราจึงอยู่บ้าน"),
        ("th", "ฝน ตก หนัก มาก ▁ เรา จึง อยู่ บ้าน", "ฝนตกหนักมาก เราจึงอยู่บ้าน"),
        ("th", "ฉัน มี แมว 3 ตัว แต่ เขา ไม่ มี", "ฉันมีแมว 3 ตัว แต่เขาไม่มี"),
        ("lo", "ຂ້ອຍ ມັກ ກິນ ເຂົ້າ ແລະ ປາ .", "ຂ້ອຍມັກກິນເຂົ້າ ແລະ ປາ."),
        ("km", "ខ្ញុំ ចង់ ទៅ ផ្ទះ ។", "ខ្ញុំចង់ទៅផ្ទះ។"),
    ],
)
def test_words_are_joined(language, text, expected):
    assert fixed([text, expected], language, "join_words") == [expected, expected]
    assert fixed([text], language, "join_words", "detokenise") == [expected]


UNSEGMENTED = [
    ("zh", "我们走吧 天快黑了 再不走就来不及了"),
    ("zh", "好 走吧"),
    ("zh", "他在 2019 年 5 月买了 Big Sur，很好。"),
    ("ja", "そうだね もう帰ろうか 暗くなってきた"),
    ("th", "ฝนตกหนักมาก เราจึงอยู่บ้าน และดูโทรทัศน์ ทั้งวัน"),
    ("th", "ราคา 30 บาท และ 40 บาท"),
    ("ko", "나 는 집 에 간다"),
    ("en", "我 们 得 在 天 黑 前 离 开"),
]


@pytest.mark.parametrize(("language", "text"), UNSEGMENTED)
def test_real_spaces_stay_and_show_no_need(language, text):
    assert fixed([text], language, "join_words") == [text]
    assert not fix_for("join_words", language).is_needed(pa.array([text] * 100))


SEGMENTED, ORDINARY = "我们 得 马上 离开 。", "我们得马上离开。"


@pytest.mark.parametrize(
    ("lines", "is_needed"),
    [
        ([], False),
        ([SEGMENTED] * 2, False),
        ([SEGMENTED] * 3, True),
        (["我们 得 在 天黑 前 离开 ， 不然 就 来不及 了 。"], True),
        ([SEGMENTED] * 10 + [ORDINARY] * 90, True),
        ([SEGMENTED] * 3 + [ORDINARY] * 97, False),
    ],
)
def test_a_file_shows_its_need(lines, is_needed):
    assert fix_for("join_words", "zh").is_needed(pa.array(lines, pa.string())) == is_needed
