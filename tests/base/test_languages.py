import pytest

from bitextlake.base.languages import Direction, language, same_language
from bitextlake.methods.models.framing import Languages, UnknownDirectionError
from bitextlake.text.lid.cld2 import Cld2
from bitextlake.text.lid.identifier import close_languages


@pytest.mark.parametrize(
    ("text", "direction", "stored"),
    [
        ("en-de", "en-de", "en-de"),
        ("de-en", "de-en", "en-de"),
        ("fr-de", "fr-de", "de-fr"),
        ("deu-eng", "de-en", "en-de"),
        ("eng_Latn-deu_Latn", "en-de", "en-de"),
        ("de_DE-EN-gb", "de-en", "en-de"),
        ("EN-gb-de", "en-de", "en-de"),
        ("EN_DE", "en-de", "en-de"),
        ("en-pt-BR", "en-pt", "en-pt"),
        ("en-pt_br", "en-pt", "en-pt"),
        ("zh-Hans-en", "zh-en", "en-zh"),
        ("en,cmn", "en-zh", "en-zh"),
        ("arb-ger", "ar-de", "ar-de"),
        ("en-nb", "en-nb", "en-nb"),
        ("en-nn", "en-nn", "en-nn"),
        ("en-hr", "en-hr", "en-hr"),
        ("en-bos", "en-bs", "en-bs"),
        ("en-srp_Cyrl", "en-sr", "en-sr"),
        ("en_XX-tz_MA", "en-tzm", "en-tzm"),
    ],
)
def test_directions(text, direction, stored):
    parsed = Direction.parse(text)
    assert (str(parsed), parsed.lang_pair, parsed.flipped) == (direction, stored, direction != stored)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("en", "not two known"),
        ("en-xx", "not two known"),
        ("english-german", "not two known"),
        ("en-und", "not two known"),
        ("en-eng", "twice"),
        ("de-ch-fr", "could mean"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(ValueError, match=message):
        Direction.parse(text)


def token_for(wanted, *codes):
    tokens = {code: code for code in ("en", *codes)}
    return Languages(sources=tokens, targets=tokens).framing(Direction("en", language(wanted)), {}).target[0]


@pytest.mark.parametrize(("variety", "usual"), [("nob", "no"), ("pbt", "ps"), ("fuv", "ff"), ("quy", "qu")])
def test_two_codes_of_one_language(variety, usual):
    assert same_language(language(variety), usual)
    assert close_languages(language(variety)) == close_languages(usual) >= {language(variety), usual}
    assert Cld2().knows(language(variety)) == Cld2().knows(usual)
    assert (token_for(variety, usual), token_for(usual, f"{variety}_Latn")) == (usual, f"{variety}_Latn")
    assert (token_for(variety, usual, variety), token_for(usual, variety, usual)) == (variety, usual)


@pytest.mark.parametrize(("member", "usual"), [("yue", "zh"), ("nn", "no"), ("nn", "nb"), ("arz", "ar"), ("id", "ms")])
def test_other_members_of_a_macrolanguage_stay_apart(member, usual):
    assert not same_language(member, usual)
    for wanted, held in [(member, usual), (usual, member)]:
        with pytest.raises(UnknownDirectionError):
            token_for(wanted, held)
