import pytest
from babel import Locale

from bitextlake.fixes.shipped.zawgyi import to_unicode
from tests.fixing import fixed

# But for the first, the Zawgyi is from ICU's transform my-Zawgyi.
PAIRS = [
    ("ဒီေန႔ ရာသီဥတု အရမ္း ေကာင္းပါတယ္။", "ဒီနေ့ ရာသီဥတု အရမ်း ကောင်းပါတယ်။"),
    ("ေက်းဇူးတင္ပါတယ္။", "ကျေးဇူးတင်ပါတယ်။"),
    ("ျမန္မာႏိုင္ငံ၏ ၿမိဳ႔ေတာ္သည္ ေနျပည္ေတာ္ ျဖစ္သည္။", "မြန်မာနိုင်ငံ၏ မြို့တော်သည် နေပြည်တော် ဖြစ်သည်။"),
    ("ကြၽႏ္ုပ္တို႔ အဂၤလိပ္စာကို တကၠသိုလ္မွာ သင္ၾကားခဲ့ၾကသည္။", "ကျွန်ုပ်တို့ အင်္ဂလိပ်စာကို တက္ကသိုလ်မှာ သင်ကြားခဲ့ကြသည်။"),
    ("သေဘၤာေပၚမွာ လူ ၁၀ ေယာက္ ရိွတယ္။", "သင်္ဘောပေါ်မှာ လူ ၁၀ ယောက် ရှိတယ်။"),
    ("၎သည္ ကမ႓ာ့ ေဈးကြက္ ျပႆနာ ျဖစ္၏။", "၎င်းသည် ကမ္ဘာ့ ဈေးကွက် ပြဿနာ ဖြစ်၏။"),
    ("ယာဉ္ေၾကာပိတ္ဆို႔မႈေၾကာင့္ ေရႊတိဂံုသို႔ ေနာက္က်သည္။", "ယာဉ်ကြောပိတ်ဆို့မှုကြောင့် ရွှေတိဂုံသို့ နောက်ကျသည်။"),
]


@pytest.mark.parametrize(("zawgyi", "unicode"), PAIRS)
def test_zawgyi_becomes_unicode(zawgyi, unicode):
    assert fixed([zawgyi, unicode], "my") == fixed([unicode, unicode], "en")


@pytest.mark.parametrize(
    ("zawgyi", "unicode"),
    [
        ("က\u102f\u102d", "ကို"),  # Signs look the same in either order, and when typed twice.
        ("က\u102d\u102d\u102f", "ကို"),
        ("၀င္ ၀ါ ေ၇း", "ဝင် ဝါ ရေး"),
        ("၀ ၁၀ ၇ ၁၀း၀၇", "၀ ၁၀ ၇ ၁၀း၀၇"),
    ],
)
def test_habits_of_typists(zawgyi, unicode):
    assert to_unicode(zawgyi) == unicode


@pytest.mark.parametrize("language", ["my", "shn"])
def test_the_names_in_cldr_stay(language):
    locale = Locale(language)
    names = [*locale.languages.values(), *locale.territories.values()]
    assert len(names) > 300
    assert fixed(names, "my") == fixed(names, "en")


@pytest.mark.parametrize("text", ["မႂ်ႇသုင်ၶႃႈ", "ဘာသာမန် ဍုၚ်မတ်မလီု", "ကညီကျိာ် တၢ်ဘျုးလီၤ"])
def test_shan_mon_and_karen_stay_even_on_a_burmese_side(text):
    assert fixed([text], "my") == fixed([text], "en")


def test_only_burmese_is_converted():
    zawgyi = [PAIRS[0][0]]
    assert fixed(zawgyi, "shn") == fixed(zawgyi, "mnw") == fixed(zawgyi, "ksw") == zawgyi
