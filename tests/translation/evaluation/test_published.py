import tarfile

import pytest
from sacrebleu.dataset import DATASETS, PlainTextDataset

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.curation.ingest.published import from_sacrebleu, multiway
from bitextlake.text.scripts import main_script


def layout(tests):
    return {test.key: [file.name for found in test.inputs for file in found.files] for test in tests}


def test_flores(work):
    for code in ("eng_Latn", "zho_Hant", "zho_Hans", "isl_Latn"):
        for split in ("dev", "devtest"):
            work.write(f"flores/{split}/{code}.{split}", "a\n")
    tests = multiway(str(work.folder / "flores/dev"), "flores", "is", "same")
    assert layout(tests) == {
        ("en-is", "flores"): ["isl_Latn.dev", "eng_Latn.dev"],
        ("is-zh", "flores"): ["isl_Latn.dev", "zho_Hans.dev"],
        ("is-zh", "flores.zho_Hant"): ["isl_Latn.dev", "zho_Hant.dev"],
    }
    assert tests[-1].codes == ["isl_Latn", "zho_Hant"]
    with pytest.raises(UserError, match="holds several sets"):
        multiway(str(work.folder / "flores"), "flores", "is", "same")
    with pytest.raises(UserError, match="needs a file in fr"):
        multiway(str(work.folder / "flores/dev"), "flores", "fr", "same")


def test_ntrex(work):
    for name in ("src.eng", "ref.eng-GB", "ref.spa", "ref-2.spa", "ref.zho-TW", "ref.zho-CN"):
        work.write(f"news2019-{name}.txt", "a\n")
    work.write("DOCUMENT_IDS.tsv", "a\n")
    source = "news2019-src.eng.txt"
    assert layout(multiway(str(work.folder), "n", "en", "same")) == {
        ("en-es", "n"): [source, "news2019-ref.spa.txt", source, "news2019-ref-2.spa.txt"],
        ("en-zh", "n"): [source, "news2019-ref.zho-CN.txt"],
        ("en-zh", "n.zho-TW"): [source, "news2019-ref.zho-TW.txt"],
    }


def test_a_sacrebleu_set_by_name(work, monkeypatch):
    with tarfile.open(work.folder / "set.tgz", "w:gz") as archive:
        for name, text in {"s": "One.\nTwo.\n", "a": "Eins.\nZwei.\n"}.items():
            archive.add(work.write(name, text), name)
    dataset = PlainTextDataset("made/up", [(work.folder / "set.tgz").as_uri()], langpairs={"en-de": ["s", "a"]})
    dataset._outdir, dataset._rawdir = str(work.folder / "cache"), str(work.folder / "cache/raw")
    monkeypatch.setitem(DATASETS, "made/up", dataset)
    assert "2 lines" in work.run("testset add made/up --langs en-de")
    assert work.rows("testsets", "testset", "src", "references")[1] == ("made_up", "Two.", ["Zwei."])
    with pytest.raises(UserError, match="It has en-de"):
        from_sacrebleu("made/up", "x", Direction("de", "en"), "same")
    assert "Did you mean wmt" in work.refusal("testset add wmt2 --langs en-de")


@pytest.mark.parametrize(
    ("text", "script"), [("我们明天去图书馆", "Hans"), ("我們明天去圖書館", "Hant"), ("Dobar dan", "Latn")]
)
def test_the_script_is_read_from_the_text(text, script):
    assert main_script([text, text, "1"]) == script
