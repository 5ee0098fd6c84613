import pyarrow as pa
import pytest

from bitextlake.text.lid.cantonese import is_cantonese

CANTONESE = [
    "我哋努力解決呢樣嘢",
    "我哋努力解决呢样嘢",
    "唔該",
    "你去邊度？",
    "但問題係",
    "我地稍后再讲",
    "這就是我們嘅原因",
    "我同你一齊去",
]
MANDARIN = [
    "我们努力解决这件事",
    "他说“唔该”，意思是谢谢。",
    "唔，好吧。",
    "然后呢？",
    "兩國關係",
    "本法係依憲法制定",
    "政府進行緊急救援",
    "房屋企业破产",
    "然而家庭更重要",
    "准噶尔盆地",
    "重点解决问题",
    "我在宜家买了一张桌子",
    "我同你一起去。",
    "试下。",
    "多多少少",
    "水果个头大",
    "知识点样例",
    "",
]


@pytest.mark.parametrize("text", CANTONESE + MANDARIN)
def test_cantonese_is_told_from_mandarin(text):
    assert is_cantonese(pa.array(["你好", text])).tolist() == [False, text in CANTONESE]
