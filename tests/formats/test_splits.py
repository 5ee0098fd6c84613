"""Which files of a dataset are held out."""

import pytest

from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.options import InputOptions
from tests.samples import PAIRS


def held_out(work, names, paths=("",), **options):
    for name in names.split():
        side = [[pair[name.endswith("de")]] for pair in PAIRS]
        work.write(f"dev/my-test-data/{name}", side if name.endswith((".en", ".de")) else PAIRS)
    files = [str(work.folder / "dev/my-test-data" / path) for path in paths]
    found = find_inputs(InputOptions(files=files, langs="en-de", **options))
    return {split.label: len(shards) for split, shards in found.held_out.items()}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("train.tsv validation.tsv test.tsv", {"test": 1, "validation": 1}),
        ("corpus.tsv dev.tsv", {"dev": 1}),
        ("data/train-00000-of-00001.tsv data/test-00000-of-00002.tsv data/test-00001-of-00002.tsv", {"test": 2}),
        ("train/0.tsv test/0.tsv test/1.tsv valid/0.tsv", {"test": 2, "valid": 1}),
        ("de-en/train/0.tsv de-en/test/0.tsv fr-en/test/0.tsv", {"test": 1}),
        ("train.en train.de test.en test.de", {"test": 1}),
        ("opus.de-en-train.en opus.de-en-train.de opus.de-en-dev.en opus.de-en-dev.de", {"opus.dev": 1}),
        ("train.tsv test_2016_flickr.tsv newstest2019.tsv", {"test_2016_flickr": 1, "newstest2019": 1}),
        ("web.train web.test", {"web.test": 1}),
        ("test.tsv", {"test": 1}),
        ("blood-test.tsv dev-docs.tsv train-timetables.tsv", {}),
        ("web/a.tsv dev/a.tsv", {}),
        ("train.tsv latest.tsv devices.tsv train-test.tsv", {}),
    ],
)
def test_splits_in_a_folder(work, names, expected):
    assert held_out(work, names) == expected


@pytest.mark.parametrize(
    ("paths", "options", "expected"),
    [
        (["test.tsv"], {}, {}),
        (["test*"], {}, {}),
        (["test.tsv", "dev.tsv"], {}, {}),
        (["train.tsv", "test.tsv"], {}, {"test": 1}),
        (["*.tsv"], {}, {"dev": 1, "test": 1}),
        ([""], {"splits": False}, {}),
    ],
)
def test_files_that_the_user_names(work, paths, options, expected):
    assert held_out(work, "train.tsv dev.tsv test.tsv", paths, **options) == expected
