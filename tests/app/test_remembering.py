"""A corpus remembers its settings."""

import json
import re
import shutil

import pytest

from bitextlake.app.discovery import jobs
from bitextlake.corpus.policy import CorpusPolicy
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Runner
from tests.conftest import Workspace

PAIRS = [
    ("The bridge is closed.", "Die Brücke ist gesperrt."),
    ("The bridge is closed.", "Die Brücke ist zu."),
    ("Wait 7 days.", "Warte 9 Tage."),
    ("It is raining today.", "Heute regnet es."),
]
CURATE = "curate web.tsv --langs en-de"
TUNING = "--skip replaced_content --block-list words.txt --by source --no-fuzzy --max-length-ratio inf"
RULES = ["--rules", "z=src = 'x'", "--rules", "a=src = 'y'"]
KEPT = [True, False, True, False]


@pytest.fixture(scope="module")
def tuned_once(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("tuned") / "project")
    work.write("web.tsv", PAIRS)
    work.write("words.txt", "raining\n")
    work.run(f"{CURATE} {TUNING} --profile tatoeba", *RULES)
    assert work.rows("verdicts", "kept") == KEPT
    return work


@pytest.fixture
def tuned(tuned_once, tmp_path):
    """A copy, so every test also finds its block list at a new place."""
    return Workspace(shutil.copytree(tuned_once.folder, tmp_path / "copy"))


def settings(work, scope=""):
    """As `status` shows them."""
    rows = re.findall(r"(?m)^\S+ \(.*?  +((?:ingest|check|dedup|score|curate) --.*)$", work.run(f"status {scope}"))
    return " | ".join(sorted(rows)).replace(str(work.folder), ".")


def opened(work):
    runner = Runner(locate(str(work.lake)), CorpusPolicy())
    runner.refresh()
    return runner


def recalled(work, command, **options):
    """The jobs that would run."""
    return jobs()[command].model_validate(options).recall(opened(work).lake)


def test_the_same_corpus_again_changes_nothing(tuned_once):
    versions, result = tuned_once.versions(), tuned_once.attempt(CURATE)
    assert (result.code, tuned_once.versions()) == (0, versions)
    assert "dedup: using --by source --no-fuzzy, as remembered for web (en-de)." in result.err
    assert "not using" not in result.err


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_a_new_release_gets_the_tuning(tuned, is_from_an_earlier_release):
    if is_from_an_earlier_release:
        opened(tuned).amend(lambda state: state.settings.clear())
    before = settings(tuned)
    assert "--block-list ./words.txt" in before
    tuned.write("v2.tsv", [*PAIRS, ("It is raining again.", "Es regnet wieder.")])
    tuned.run("curate v2.tsv --langs en-de --corpus web --replace")
    assert (tuned.rows("verdicts", "kept"), settings(tuned)) == ([*KEPT, False], before)
    used = {run["job"]: json.loads(run["options"]) for run in tuned.rows("runs")}
    assert (used["ingest"]["profile"], used["check"]["skip"]) == ("tatoeba", ["replaced_content"])


def test_reset_forgets_everything_and_says_what(tuned):
    assert "ingest: not using --profile tatoeba, which web (en-de) had." in tuned.attempt(f"{CURATE} --reset").err
    assert (tuned.rows("verdicts", "kept"), settings(tuned)) == ([True, True, False, True], "")


def test_a_pipeline_is_complete_in_itself(tuned):
    result = tuned.attempt("run", tuned.write("p.yaml", "steps: [{dedup: {fuzzy: false}}]"))
    assert "dedup: not using --by source, which web (en-de) had." in result.err
    assert tuned.rows("duplicates") == []
    assert "| dedup --no-fuzzy |" in settings(tuned)


def test_a_bad_option_is_not_remembered(tuned):
    before = settings(tuned)
    assert "not a valid condition" in tuned.refusal("check --rules bad=nonsense>1 --max-chars 5")
    assert settings(tuned) == before


def test_a_remembered_file_from_another_folder_and_once_it_is_gone(tuned):
    elsewhere = Workspace(tuned.folder / "other", lake="../lake")
    elsewhere.write("words.txt", "bridge\n")
    elsewhere.run("check")
    assert tuned.rows("failures", "pair_id") == [4]
    (tuned.folder / "words.txt").unlink()
    assert "words.txt is gone. Give --block-list again, or --forget block-list" in elsewhere.refusal("check")
    elsewhere.run("check --forget block-list")
    assert (tuned.rows("failures"), "--skip replaced_content" in settings(tuned)) == ([], True)


def test_the_renewing_commands_keep_the_tuning(tuned):
    tuned.run("ingest --langs en-de --corpus web --replace", tuned.write("web.tsv", [*PAIRS, PAIRS[3]]))
    for command in re.findall("`bitextlake ((?:check|dedup) .*?)`", tuned.run("status")):
        tuned.run(command)
    assert tuned.rows("verdicts", "kept") == [*KEPT, False]


def test_corpora_with_different_settings_run_in_groups(tuned):
    tuned.run("ingest web.tsv --langs en-de --corpus b")
    tuned.run("ingest web.tsv --langs en-nl --corpus web")
    summary = re.sub(" +", " ", tuned.run("check --max-chars 900"))
    assert "caught b (en-de) web (en-de) web (en-nl)\n" in summary
    assert "\nreplaced_content 1 - 1\n" in summary
    runs = [json.loads(run["options"]) for run in tuned.rows("runs")[-2:]]
    assert [(run["corpus"], run["skip"]) for run in runs] == [(["b", "web"], []), (["web"], ["replaced_content"])]
    assert settings(tuned, "--langs en-nl") == "check --max-chars 900"
    assert "no corpus named wep" in tuned.refusal("check --corpus b,web,wep")


def test_a_removed_corpus_remembers_nothing(tuned):
    tuned.run("remove --langs en-de --corpus web")
    tuned.run("ingest web.tsv --langs en-de --corpus web")
    assert settings(tuned) == ""


@pytest.mark.parametrize(
    ("command", "given", "expected"),
    [
        ("check", {"enable": "replaced_content"}, {"skip": []}),
        ("check", {"skip": "markup"}, {"skip": ["markup"], "max_length_ratio": float("inf")}),
        ("check", {"forget": "rules,skip"}, {"skip": [], "rules": {}}),
        ("dedup", {"langs": "de-en"}, {"by": "target", "fuzzy": False}),
        ("dedup", {"fuzzy": True}, {"by": "source", "fuzzy": True}),
    ],
)
def test_given_options_win(tuned_once, command, given, expected):
    [job] = recalled(tuned_once, command, **given)
    assert job.model_dump(include=set(expected)) == expected


def test_a_scorer_keeps_its_own_options_and_threshold(tuned):
    saved = {"check": {"scorer": "lexacc", "min_score": 0.2}, "score --scorer lexacc": {"lexicon": "2"}}
    opened(tuned).amend(lambda state: state.settings["pairs/en-de/web"].update(saved))

    def scoring(**given):
        [curate] = recalled(tuned, "curate", files=str(tuned.folder / "web.tsv"), langs="en-de", **given)
        return [(part.scorer, part.lexicon, part.min_score) for part in curate.parts if part.name == "check"]

    assert scoring() == [("lexacc", "2", 0.2)]
    assert scoring(min_score=0.3, lexicon="3") == [("lexacc", "3", 0.3)]
    assert scoring(scorer="labse") == [("labse", None, None)]
    assert scoring(forget="scorer") == [(None, None, None)]
    tuned.run(f"{CURATE} --reset")
    assert settings(tuned) == ""


LENGTH_SCORER = """
import pyarrow.compute as pc
from bitextlake.scoring.scorer import Scorer, Scores

class Length(Scorer):
    name = "length"

    def score(self, sources, targets):
        return Scores({sign}pc.utf8_length(targets).to_numpy())
"""


def test_curate_renews_the_scores_that_choose_among_duplicates(tuned):
    scorer = "--scorer length --scorer-plugin length.py"
    tuned.write("length.py", LENGTH_SCORER.format(sign="-"))
    tuned.run(f"score {scorer}")
    tuned.run("dedup --scorer length")
    tuned.write("web.tsv", [*PAIRS, ("The bridge is closed.", "Die Brücke ist aus.")])
    (tuned.folder / "length.py").unlink()
    assert f"{tuned.folder}/length.py does not exist." in tuned.refusal(f"{CURATE} --replace")
    tuned.write("length.py", LENGTH_SCORER.format(sign="-"))
    tuned.run(CURATE)
    assert tuned.rows("duplicates", "pair_id", "kept_id") == [(1, 2), (5, 2)]
    tuned.write("length.py", LENGTH_SCORER.format(sign=""))
    tuned.run(f"{CURATE} {scorer}")
    assert tuned.rows("duplicates", "pair_id", "kept_id") == [(2, 1), (5, 1)]
    assert "stale" not in tuned.run("status")
    [curate] = recalled(tuned, "curate", files=str(tuned.folder / "web.tsv"), langs="en-de", forget="scorer-plugin")
    assert curate.parts[1].scorer is None


@pytest.fixture(scope="module")
def laid_out(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("laid_out"))
    work.write("in/a.tsv", "id\ts\tt\tq\n1\tA bridge\tEine Brücke\t0.5\n".encode("cp1252"))
    work.run("ingest in --langs en-de --corpus a --src-col 2 --tgt-col 3 --score-col q --encoding cp1252")
    return work


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("in/a.tsv", {}, ("2", "q", "cp1252")),
        ("moved/a.tsv", {}, ("2", "q", "cp1252")),
        ("release.tsv", {"replace": True}, ("2", "q", None)),
        ("more.tsv", {"append": True}, (None, "q", None)),
        ("other.csv", {"replace": True}, (None, None, None)),
    ],
)
def test_a_layout_holds_only_where_it_cannot_mislead(laid_out, name, given, expected):
    if not (file := laid_out.folder / name).exists():
        laid_out.write(name, (laid_out.folder / "in/a.tsv").read_bytes())
    [job] = recalled(laid_out, "ingest", files=str(file), langs="en-de", corpus="a", **given)
    assert (job.src_col, job.score_col, job.encoding) == expected


def test_remembered_columns_never_swap_the_sides(laid_out):
    assert "read with --langs en-de --src-col 2 --tgt-col 3." in laid_out.refusal("ingest in --langs de-en --corpus a")
    [job] = recalled(
        laid_out, "ingest", files=str(laid_out.folder / "in"), langs="de-en", corpus="a", src_col="3", tgt_col="2"
    )
    assert (job.src_col, job.score_col) == ("3", "q")


def test_a_file_that_has_become_unicode_and_a_folder_with_a_new_file(laid_out, tmp_path):
    work = Workspace(shutil.move(shutil.copytree(laid_out.folder, tmp_path / "a"), tmp_path / "b"))
    work.run("ingest in --langs en-de --corpus a --replace")
    work.write("in/a.tsv", "id\ts\tt\tq\n1\tTwo bridges\tZwei Brücken\t0.5\n")
    assert "not using --encoding cp1252" in work.attempt("ingest in --langs en-de --corpus a --replace").err
    assert work.rows("pairs", "tgt") == ["Zwei Brücken"]
    work.write("in/b.tsv", PAIRS)
    assert "not the same for all of these files" in work.refusal("ingest in --langs en-de --corpus a --sync")
