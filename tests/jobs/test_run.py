import json

import pytest


@pytest.mark.parametrize("step", ["", "--step 2", "--step 4"])
def test_a_landing_folder_that_is_still_empty_is_nothing_to_do(work, step):
    work.write("incoming/first.tsv.part", "one\teins\n")
    result = work.attempt(f"run landing --set folder=incoming --set langs=en-de --set out=clean.tsv {step}")
    assert (result.code, "no file has landed yet" in result.err) == (0, True), result.err
    assert [file.name for file in work.folder.iterdir()] == ["incoming"]


@pytest.mark.parametrize("secret", ["hush", "hush/hush", "12hush", "/hush", "12/hush"])
def test_a_key_in_a_later_step_is_refused_before_anything_is_recorded(work, secret):
    work.write("a.tsv", "one\teins\n")
    steps = [
        {"curate": {"files": "a.tsv", "langs": "en-de", "out": "out.tsv"}},
        {"ingest": {"files": f"s3a://key:{secret}@bucket/b.tsv", "langs": "en-de", "corpus": "b"}},
    ]
    result = work.attempt("run --json", work.write("p.yaml", json.dumps({"steps": steps})))
    assert (result.code, "must not hold a password" in result.err) == (2, True)
    assert "hush" not in result.out + result.err
    assert not work.lake.exists()
