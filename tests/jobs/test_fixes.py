"""Fixes through the commands. What each does to a text is tested in tests/fixes."""

import gzip
import json

import pytest

from bitextlake.formats import lines
from tests import invented
from tests.conftest import Workspace
from tests.samples import unlike_pairs

INGEST = "ingest --langs en-ro --corpus web"
DAMAGED = [
    ("You know that the girl is waiting.", "ªtii cã fata te aºteaptã"),
    ("{\\an8}Do you <b>know</b> it?", "Ştiţi asta?"),
    ("Tom &amp; Jerry are here.", "Tom și Jerry sunt aici."),
    ("{\\an8}", "Nimic."),
]
REPAIRED = [
    ("You know that the girl is waiting.", "Știi că fata te așteaptă"),
    ("Do you <b>know</b> it?", "Știți asta?"),
    ("Tom & Jerry are here.", "Tom și Jerry sunt aici."),
]
PLUGIN = """from bitextlake.fixes.custom import fix

@fix
def shout(text, language):
    return text.upper() if language == "ro" else text
"""


def tokenised(count):
    """Only the English is."""
    return [(f"{src[:-1]} , does n't it ?", tgt) for src, tgt in unlike_pairs(count)]


@pytest.fixture(scope="module")
def curated(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("fixes"))
    work.write("in/damaged.tsv", [pair[::-1] for pair in DAMAGED])
    work.write("in/tokens.tsv", [pair[::-1] for pair in tokenised(30)])
    work.summary = work.run("curate in --langs ro-en --corpus web --report report.html")
    return work


def test_the_raw_text_stays_beside_the_names_of_the_fixes(curated):
    rows = curated.rows("pairs", "src", "tgt", "raw_src", "raw_tgt", "src_fixes", "tgt_fixes", file="damaged.tsv")
    assert [row[:2] for row in rows] == REPAIRED
    assert [row[2:4] for row in rows] == [(None, DAMAGED[0][1]), DAMAGED[1], (DAMAGED[2][0], None)]
    assert (rows[0][4], rows[0][5][0]) == (None, "code_page")
    assert [row[4:] for row in rows[1:]] == [(["subtitle_tags"], ["legacy_letters"]), (None, None)]
    assert curated.rows("rejects", "reason", "raw") == [("empty", b"Nimic.\t{\\an8}")]


def test_why_the_summary_and_the_report_tell_of_them(curated):
    story = " ".join(curated.run("why damaged.tsv:2").split())
    assert "ro Știți asta? as read 'Ştiţi asta?' repaired by legacy_letters" in story
    summary = " ".join(curated.summary.split())
    assert "subtitle_tags en 1 {\\an8}Do you <b>kn… → Do you <b>know</b>…" in summary
    assert "detokenise en 30 " in summary
    assert "Repaired: 32 of 33 pairs" in summary
    assert "The text of tokens.tsv (en) showed the need for detokenise." in summary
    report = (curated.folder / "report.html").read_text("utf-8")
    assert "<mark>{\\an8}</mark>Do you &lt;b&gt;know" in report
    assert "showed the need for detokenise" in report


def test_scores_and_labels_find_a_pair_by_its_input_or_its_export(curated):
    curated.write("scores.tsv", [(*DAMAGED[0], 0.25), (*REPAIRED[1], 0.5), (*DAMAGED[1], 0.75)])
    curated.run("score --langs en-ro --corpus web --scorer mine --file scores.tsv --score-col 3")
    assert curated.rows("scores", "pair_id", "score") == [(1, 0.25), (2, 0.75)]
    curated.write("labels.tsv", [("en", "ro", "label"), (*DAMAGED[0], "V"), (*REPAIRED[1], "A")])
    curated.run("audit import labels.tsv --langs en-ro --corpus web --scheme paracrawl --annotator a")
    assert curated.rows("audit_items", "pair_id") == [1, 2]


def test_each_side_of_each_file_is_judged_by_lines_from_all_over_it(work, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 2000)
    stray = ("A space before a comma , once.", "Un spațiu înainte de virgulă , o dată.")
    mixed = [*unlike_pairs(800, seed=1), *tokenised(200), stray]
    work.write("in/joined.tsv.gz", gzip.compress("".join(f"{src}\t{tgt}\r\n" for src, tgt in mixed).encode()))
    work.write("in/plain.tsv", [*unlike_pairs(100, seed=2), stray])
    counts = dict(json.loads(work.run(INGEST, "in", "--json"))["jobs"][0]["counts"])
    joined = work.rows("pairs", "src", "tgt", file="joined.tsv.gz")
    assert joined[:800] == mixed[:800]
    assert all(src.endswith(", doesn't it?") for src, _ in joined[800:1000])
    assert joined[-1][1] == stray[1]
    assert work.rows("pairs", "src", "tgt", file="plain.tsv")[-1] == stray
    assert counts["repaired"] == sum(bool(names) for names in work.rows("pairs", "src_fixes"))


def test_the_choice_is_remembered_until_it_is_taken_back(work):
    work.write("a.tsv", [("{\\an8}This country's economy , too", "這個國家的經濟")])

    def stored(*flags):
        work.run("ingest a.tsv --langs en-zh --corpus web", *flags)
        return work.rows("pairs", "src", "tgt")[0]

    chosen = ("{\\an8}This country's economy, too", "这个国家的经济")
    assert stored("--fix", "simplify,detokenise", "--no-fix", "subtitle_tags") == chosen
    assert stored() == chosen
    assert work.rows("runs", "outcome") == ["done", "skipped"]
    assert stored("--no-fix", "detokenise") == ("This country's economy , too", chosen[1])
    untouched = ("{\\an8}This country's economy , too", "這個國家的經濟")
    assert stored("--reset", "--no-fix", "all") == untouched
    assert stored("--reset", "--profile", "tatoeba") == untouched

    work.write("b.tsv", [("Economy", "經濟")])
    appended = work.attempt("ingest b.tsv --langs en-zh --corpus web --append --fix simplify")
    assert "a.tsv keeps the fixes that it was read with" in appended.err
    assert work.rows("pairs", "tgt") == [untouched[1], "经济"]


def test_a_users_own_fixes_run_once_and_an_edit_reads_the_file_again(work):
    work.write("a.tsv", [("- The colour.", "- Culoarea şi colour."), ("-", "Nu.")])
    work.write("mine.py", PLUGIN)
    own = ["--fix-regex", r"us=/colou(r)/colo\1\1/eng", "--fix-regex", "dash=#^-##", "--fix-plugin", "mine.py"]
    work.run(INGEST, "a.tsv", *own)
    assert work.rows("pairs", "src", "tgt", "src_fixes", "tgt_fixes") == [
        ("The colorr.", "CULOAREA ȘI COLOUR.", ["us", "dash"], ["legacy_letters", "dash", "shout"])
    ]
    work.write("mine.py", PLUGIN.replace("upper", "lower"))
    work.run(INGEST, "a.tsv")
    assert work.rows("pairs", "src", "tgt") == [("The colorr.", "culoarea și colour.")]
    for code, message in [
        ("1 / 0", "shout raised ZeroDivisionError: division by zero (mine.py, line 5)"),
        ("__import__('sys').exit(0)", "shout tried to exit"),
        ("None", "shout returned NoneType"),
        (r'"\ud800"', "shout returned a lone surrogate"),
    ]:
        work.write("mine.py", PLUGIN.replace("text.upper()", code))
        assert message in work.refusal(INGEST, "a.tsv")
    assert work.rows("pairs", "tgt") == ["culoarea și colour."]


def test_own_fixes_fill_no_empty_side_and_break_no_line(work):
    work.write("a.tsv", [("Yes.", "Da."), ("", "Nu.")])
    work.write("mine.py", PLUGIN.replace("text.upper()", r'text + "\r\nda"'))
    output = work.run(INGEST, "a.tsv", "--json", "--fix-regex", "tag=/^/<2ro> /en", "--fix-plugin", "mine.py")
    assert json.loads(output)["jobs"][0]["counts"]["rejected"] == 1
    assert work.rows("pairs", "src", "tgt") == [("<2ro> Yes.", "Da. da")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fix detokenize", "Did you mean detokenise?"),
        ("--fix simplify", "simplify is for neither language of en-ro"),
        ("--fix simplify,traditionalise", "undo each other"),
        ("--fix detokenise --no-fix detokenise", "in both --fix and --no-fix"),
        ("--fix-regex x=/a/b/de", "x is for neither language"),
        ("--fix-regex x=/a/b/g", "only a language code"),
        ("--fix-regex x=/a/b", "is not /PATTERN/REPLACEMENT/"),
        ("--fix-regex x=/(?<=a)b//", "RE2"),
        (r"--fix-regex x=/a/\1/", "RE2"),
        ("--fix-regex x=/(a)/$1/", r"as \1"),
        (r"--fix-regex x=/^\C//", "could cut a character"),
        ("--fix-regex x=/a/b/ --no-fix x", "a fix of your own"),
        ("--fix-regex detokenise=/a/b/", "name of a built-in fix"),
        ("--fix-regex x=/.*//", "a fix of your own"),
        ("--fix-plugin a.tsv", "cannot be loaded"),
        ("--role test --fix detokenise", "stays as it was published"),
    ],
)
def test_mistakes(work, flags, message):
    work.write("a.tsv", DAMAGED)
    assert message in work.refusal(f"{INGEST} a.tsv {flags}")


def test_a_landing_file_that_now_needs_a_fix_has_lost_no_pair(work):
    stray = [("A space before a comma , is n't it ?", "Da.")]
    work.write("in/a.tsv", [*stray, *unlike_pairs(40, seed=1)])
    work.run(INGEST, "in", "--sync")
    work.write("in/a.tsv", [*tokenised(60), *stray, *unlike_pairs(40, seed=1)])
    work.run(INGEST, "in", "--sync")
    assert work.rows("pairs", "file") == ["a.tsv"] * 101
    assert work.rows("pairs", "src", line=61) == ["A space before a comma, isn't it?"]


def test_a_system_reads_a_test_set_as_its_corpus_was_repaired(work):
    def with_cedillas(pairs):
        return [(src, tgt.replace("s", "ş")) for src, tgt in pairs]

    test = with_cedillas(invented.pairs(20, 3))
    for name, rows in {"web": with_cedillas(invented.pairs(300, 0)), "dev": test[:10], "test": test[10:]}.items():
        role = "train" if name == "web" else "test"
        work.run(f"ingest --langs en-ro --corpus {name} --role {role}", work.write(f"{name}.tsv", rows))
    assert work.rows("testsets", "src", "references", testset="test") == [(src, [tgt]) for src, tgt in test[10:]]
    work.run("train --kind phrase --langs ro-en --corpus web --dev dev --rounds 1 --system base")
    work.run("evaluate --testset test --langs ro-en --system base")
    output = " ".join(work.rows("translations", "hypothesis"))
    assert 10 * (output.count("ş") + output.count("ș")) < sum(tgt.count("ş") for _, tgt in test[10:])
