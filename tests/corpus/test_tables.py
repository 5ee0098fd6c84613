import pytest

from bitextlake.corpus.tables import Source


@pytest.mark.parametrize(
    "settings",
    [
        {"made_by": "import"},
        {"langs": "en-de", "limit": None, "profile": "safe", "version": 1},
        {"langs": "en-zh", "variants": ["", "zh-TW"], "mix_variants": False, "of_a_later_reader": [1]},
    ],
)
def test_settings_are_dumped_as_they_were_stored_so_that_fingerprints_stay(settings):
    source = Source(ordinal=0, files=[], settings=settings)
    assert source.settings.model_dump() == source.model_dump(mode="json")["settings"] == settings
