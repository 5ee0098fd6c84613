import pytest

from bitextlake.languages import Direction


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
