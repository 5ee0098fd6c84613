import pytest

from tests import invented
from tests.conftest import Workspace

PLUGIN = """
import os
from pathlib import Path
import pyarrow.compute as pc
from bitextlake.scoring.scorer import Scorer, Scores

class Length(Scorer):
    name = "letters"
    pairs_per_second = 0.101 / os.cpu_count()

    def score(self, sources, targets):
        if Path({folder!r}, "stop").exists() and {last!r} in sources.to_pylist():
            raise OSError("stopped")
        with Path({folder!r}, "seen").open("a") as seen:
            seen.write("x" * len(sources))
        return Scores(pc.utf8_length(sources))
"""
GOOD = invented.pairs(30, 0)
BAD = [(one[0], other[1]) for one, other in zip(invented.pairs(10, 1), invented.pairs(10, 2), strict=True)]
WEB = [(*pair, number / 40) for number, pair in enumerate(GOOD + BAD)]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("score"))
    work.write("in/web.tsv", WEB)
    work.write("in/more.tsv", [(*pair, 10 * number) for number, pair in enumerate(invented.pairs(10, 3))])
    work.run("ingest in --langs en-de --corpus-per-file --score-col 3")
    invented.import_lexicon(work)
    work.run("score --scorer lexacc")
    return work


def exported(work, options):
    work.run(f"export --langs en-de --out out.tsv --no-cross-dedup {options}")
    return [tuple(line.split("\t")) for line in work.lines("out.tsv")]


def test_scores_are_their_weighted_features_and_are_made_once(lake):
    rows = lake.rows("scores", "score", "features", corpus="web", scorer="lexacc")
    for score, features in rows:
        assert score == pytest.approx(sum(map(float.__mul__, features, [0.7, 0.2, 0.04, 0.02, 0.04] * 2)) / 2, abs=1e-6)
    assert min(score for score, _ in rows[:30]) > 0.5 > max(score for score, _ in rows[30:])
    lake.check_table("scores")
    assert "skipped" in lake.attempt("score --scorer lexacc --where", "line > 3").err
    assert f"lexacc   {rows[0][0]:g} (features" in lake.run("why web.tsv:1")


def test_a_costly_scorer_resumes_and_looks_only_at_what_is_in_doubt(lake):
    seen = lake.write("seen", "")
    lake.write("letters.py", PLUGIN.format(folder=str(lake.folder), last=BAD[-1][0]))
    command = "score --corpus web --scorer letters --scorer-plugin letters.py --where"
    stop = lake.write("stop", "")
    assert "raised OSError: stopped (letters.py, line" in lake.refusal(command, "lexacc < 0.5 OR line < 5")
    assert not lake.rows("scores", scorer="letters")
    stop.unlink()
    seen.write_text("")
    assert "Resuming after" in lake.attempt(command, "lexacc < 0.5 OR line < 5").err
    assert 0 < len(seen.read_text()) <= 7  # The first round had at least seven of the fourteen pairs.
    expected = [(line, len(WEB[line - 1][0])) for line in (1, 2, 3, 4, *range(31, 41))]
    assert lake.rows("scores", "pair_id", "score", scorer="letters") == expected
    assert not list((lake.lake / "_bitextlake/unfinished").iterdir())

    seen.write_text("")
    lake.run(command, "line < 7")
    assert (seen.read_text(), len(lake.rows("scores", scorer="letters"))) == ("xx", 16)
    said = lake.run("export --langs en-de --corpus web --out out.tsv --scorer letters --min-score 1")
    assert "Left out for having no letters score: 24." in said
    lake.run("export --langs en-de --corpus web --out out.tsv --where", "lexacc > 0.5 AND letters IS NULL")
    assert len(lake.lines("out.tsv")) == 24
    assert "more (en-de) has no letters scores" in lake.refusal("export --langs en-de --out out.tsv --where letters>1")


def test_export_chooses_by_threshold_number_and_tokens(lake):
    more, by_score = invented.pairs(10, 3), lake.rows("scores", "score", scorer="lexacc")
    ranked = [pair for _, pair in sorted(zip(by_score, more + GOOD + BAD, strict=True), key=lambda row: -row[0])]
    assert exported(lake, "--scorer lexacc --min-score web=0.5") == more + GOOD
    assert set(exported(lake, "--scorer lexacc --top 7")) == set(ranked[:7])
    budget = sum(len(source.split()) for source, _ in ranked[:5]) + 2
    assert set(exported(lake, f"--scorer lexacc --top-tokens {budget}")) == set(ranked[:5])
    assert exported(lake, "--scorer publisher --top web=2 --top 1 --max-score more=90") == [more[8], *BAD[-2:]]
    assert "different scales" in lake.refusal("export --langs en-de --out out.tsv --scorer publisher --top 3")
    assert "Did you mean web?" in lake.refusal("export --langs en-de --out out.tsv --min-score wbe=1")
    assert "has no labse scores" in lake.refusal("export --langs en-de --out out.tsv --scorer labse --top 3")


def test_outside_scores_come_in_by_line_by_text_or_from_the_publisher(lake):
    lake.write("lines.txt", "".join(f"0,{line:02}\r\n" if line != 2 else "NaN\r\n" for line in range(1, 41)))
    lake.run("score --corpus web --scorer by_line --file lines.txt")
    assert lake.rows("scores", "pair_id", "score", scorer="by_line") == [(n, n / 100) for n in (1, *range(3, 41))]
    assert "has 40 lines, but more (en-de) was read from 10" in lake.refusal(
        "score --corpus more --scorer x --file lines.txt"
    )

    lake.write(
        "texts.tsv", [(GOOD[4][1], f" {GOOD[4][0]}", 0.25), ("Unknown.", "Unknown pair.", 1), (*GOOD[1][::-1], -3)]
    )
    lake.run("score --langs de-en --corpus web --scorer by_text --file texts.tsv --score-col 3")
    assert lake.rows("scores", "pair_id", "score", scorer="by_text") == [(2, -3), (5, 0.25)]
    lake.run("score --corpus web --scorer publisher")
    assert lake.rows("scores", "score", scorer="publisher") == [row[2] for row in WEB]


def test_dedup_keeps_the_best_by_any_scorer_and_goes_stale_with_it(work):
    rows = [("She won.", "[modifier]", 0.9, 0.1), ("She won.", "Elle a gagné.", 0.1, 0.9)]
    ingest = "ingest web.tsv --langs en-fr --corpus web --src-col 1 --tgt-col 2 --score-col 3"
    work.write("web.tsv", rows)
    work.run(ingest)
    work.run("score --scorer other --score-col 4")
    work.run("dedup --by source --no-fuzzy --scorer other")
    assert work.rows("duplicates", "pair_id", "kept_id") == [(1, 2)]
    work.write("web.tsv", rows[::-1])
    work.run(ingest)
    assert not work.rows("scores")
    renew = "bitextlake score --langs en-fr --corpus web --scorer other --score-col 4"
    assert renew in work.refusal("dedup --scorer other")
    status = work.run("status")
    assert status.index(renew) < status.index("run `bitextlake dedup --langs en-fr --corpus web`")
    assert "dedup --by source --no-fuzzy --scorer other" in status
    work.run("remove --langs en-fr --corpus web")
    assert "other" not in work.run("status")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score --scorer lexac", "Did you mean lexacc?"),
        ("score --scorer labse --original", "--original goes only with --scorer lexacc"),
        ("score --scorer lexacc --save-as src", "is the name of a column"),
        ("score --scorer publisher --file a.txt", "kept for the score that came with the corpus"),
        ("score --scorer labse --model ./nowhere", "neither a folder nor a hub name"),
        ("curate a.tsv --langs en-de --corpus a --scorer lexac", "Did you mean lexacc?"),
        ("export --langs en-de --out a.tsv --min-score nan", "finite number"),
        ("export --langs en-de --out a.tsv --top 1 --top 2", "twice for the same corpus"),
        ("mine --langs en-de --corpus a --src a.txt", "give --src and --tgt"),
        ("bucket --baseline a", "--baseline and --testset go together"),
        ("lexicon --langs en-de --forward a", "both --forward and --backward"),
    ],
)
def test_mistakes(work, command, message):
    assert message in work.refusal(command)
