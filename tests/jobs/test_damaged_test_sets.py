"""Each step that looks for test data sees a pair as it was read, as it is stored, and repaired."""

import json

import pyarrow as pa

from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing import registered
from bitextlake.corpus.tables import MONOLINGUAL
from bitextlake.testsets.screening import TrainingText
from bitextlake.translation.training.mono import mono_sentences
from tests.samples import unlike_pairs

OTHERS = unlike_pairs(20, words=4)
CLEAN, LEGACY = "Știți că fata așteaptă?", "Ştiţi că fata aşteaptă?"
RUSSIAN = "Мы должны уйти, пока не стемнело."
MISREAD = RUSSIAN.encode("cp1251").decode("latin-1")
OWN_FIX = "--fix-regex", "names=/Smith/NAME/"


def test_exports_see_through_damage_and_fixes(work):
    tests = [("First.", MISREAD), ("Second.", "Я скоро вернусь домой."), ("Ask Smith.", "Спроси."), ("Last.", "Всё.")]
    work.run("ingest --langs en-ru --corpus news --role test", work.write("news.tsv", tests))
    assert work.rows("testsets", "references")[0] == [MISREAD]
    repaired = [("One.", RUSSIAN), ("Two.", MISREAD), ("Ask Smith.", "Узнай."), OTHERS[0]]
    work.run("ingest --langs en-ru --corpus a", work.write("a.tsv", repaired), *OWN_FIX)
    damaged = [("Three.", tests[1][1].encode("cp1251").decode("latin-1")), OTHERS[1]]
    work.run("ingest --langs en-ru --corpus b --no-fix all", work.write("b.tsv", damaged))
    work.run("export --langs en-ru --out out.tsv")
    assert work.lines("out.tsv") == list(map("\t".join, OTHERS[:2]))
    assert work.rows("exclusions", "corpus", "matched_id") == [("a", 1), ("a", 1), ("a", 3), ("b", 2)]

    assert "current" in work.run("status").split("out.tsv")[1]
    state = work.lake / "_bitextlake/state.json"
    recorded = f',"matching_version":{json.dumps(registered.MATCHING_VERSION)}'
    assert recorded in state.read_text("utf-8")
    state.write_text(state.read_text("utf-8").replace(recorded, ""), "utf-8")
    assert "older rules" in work.run("status").split("out.tsv")[1]


def test_a_split_keeps_out_what_its_pairs_were_before_a_fix(work):
    work.run("ingest --langs en-ro --corpus a", work.write("a.tsv", [("Ask Smith.", "Întreabă."), OTHERS[0]]), *OWN_FIX)
    work.run("ingest --langs en-ro --corpus b", work.write("b.tsv", [("Ask Smith.", "Află.")]))
    drawn = set()
    for seed in (0, 2):
        work.run(f"export --langs en-ro --test 1 --seed {seed} --out {{split}}.tsv")
        drawn |= set(work.lines("test.tsv"))
        assert work.lines("train.tsv") == ["\t".join(OTHERS[0])]
    assert drawn == {"Ask NAME.\tÎntreabă.", "Ask Smith.\tAflă."}


def test_systems_and_built_sets_see_through_them_too(work):
    pairs = [*OTHERS, ("Ask Smith.", "Întreabă."), ("One.", "Aşteaptă-mă şi pe mine."), ("Two.", LEGACY)]
    work.run("ingest --langs en-ro --corpus web", work.write("web.tsv", pairs), *OWN_FIX)
    work.run("ingest --langs en-ro --corpus dev --role test", work.write("dev.tsv", [("Know?", LEGACY)]))
    assert "test set: 1." in work.run("train --langs ro-en --system mine --kind phrase --rounds 0 --dev dev")

    work.run("ingest --langs ro --corpus text --role mono", work.write("text.txt", f"{CLEAN}\n{LEGACY}\nAltceva.\n"))
    lake = work.reader()
    for fixes in ([], ["legacy_letters"]):
        text = mono_sentences(lake, lake.one(MONOLINGUAL, ("ro", "text")), Direction("en", "ro"), "safe", fixes)
        assert [row.text for row in text.collect()] == ["Altceva."]
    assert TrainingText(lake, "en").matching(lake, pa.array(["Ask Jones.", "Ask Smith."])) == [1]
    assert TrainingText(lake, "ro").matching(lake, pa.array([CLEAN, "Altceva.", LEGACY])) == [0, 2]

    later = [("Ask Smith.", "Află."), ("New.", "Nou."), ("Wait.", pairs[-2][1]), ("Stay.", "Așteaptă-mă și pe mine.")]
    work.run("ingest --langs en-ro --corpus later --role test", work.write("later.tsv", later))
    work.write("theirs.txt", "a\nb\nc\nd\n")
    work.run("evaluate --testset later --langs ro-en --system mine --hypotheses theirs.txt --trained-on web")
    assert sorted(work.rows("seen_lines", "system", "line")) == [
        (name, n) for name in ("mine", "theirs.txt") for n in (1, 3, 4)
    ]
