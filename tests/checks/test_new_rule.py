"""A later release adds a rule as one file. Its commands run in a process of their own, since flags are made once."""

import json
import subprocess
import sys

import pytest

from bitextlake.checks.options import CheckOptions
from tests.conftest import Workspace
from tests.samples import PAIRS

RULE = """
from pydantic import Field

from bitextlake.checks.rule import Rule, either_side


class Fragment(Rule):
    name, place, is_default = "fragment", 45, False
    meaning = "A side is shorter than a sentence."
    min_chars: int = Field(5, ge=1, description="The shortest side, in characters.")

    def fails(self, pairs):
        return either_side(lambda side: pairs[f"{side}_chars"] < self.min_chars)
"""
LATER_RELEASE = """
import json, pathlib, sys
from bitextlake.checks import rules

rules.__path__.append(sys.argv[1] + "/rules")
from tests.conftest import Workspace

work = Workspace(pathlib.Path(sys.argv[1]))
print(json.dumps({command: vars(work.attempt(command)) for command in sys.argv[2:]}))
from bitextlake.app.cli import run_command

run_command(["check", "--help"])
"""
UNCHANGED, ENABLED, WHY, OUT_OF_BOUNDS = COMMANDS = (
    "check --json",
    "check --enable fragment --min-chars 8",
    "why web.tsv:4",
    "check --min-chars 0",
)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("new_rule"))
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", [*PAIRS[:3], ("Room 7", "Zimmer 9")]))
    work.run("check")
    work.write("rules/fragment.py", RULE)
    return work


@pytest.fixture(scope="module")
def later(work, request):
    """What each command gave, and the help."""
    command = [sys.executable, "-c", LATER_RELEASE, work.folder, *COMMANDS]
    done = subprocess.run(command, capture_output=True, text=True, cwd=request.config.rootpath)
    assert done.returncode == 0, done.stderr
    results, _, usage = done.stdout.partition("\n")
    return json.loads(results), " ".join(usage.split())


def test_it_drops_a_pair_and_its_reason_takes_its_place(work, later):
    results, _ = later
    assert "fragment" in results[ENABLED]["out"]
    assert work.rows("failures", "pair_id", "reasons") == [(4, ["fragment", "replaced_content"])]
    assert "dropped: fragment, replaced_content" in results[WHY]["out"]


def test_its_threshold_is_a_flag_with_help_and_bounds(later):
    results, usage = later
    assert "--min-chars N The shortest side, in characters. Default: 5." in usage
    assert "--min-chars: should be greater than or equal to 1" in results[OUT_OF_BOUNDS]["err"]


def test_while_it_is_off_a_checked_corpus_is_skipped(later):
    results, _ = later
    assert [job["outcome"] for job in json.loads(results[UNCHANGED]["out"])["jobs"]] == ["skipped"]


def test_the_limits_in_a_fingerprint_are_those_of_earlier_releases():
    assert CheckOptions(skip="too_long", enable="boilerplate").limits == {
        "min_letters": 16,
        "min_language_share": 0.7,
        "max_copied": 0.6,
        "max_chars": 1000,
        "max_length_ratio": 1.7,
        "max_url_share": 0.5,
        "min_letter_share": 0.5,
        "max_list_density": 0.07,
        "max_repeated": 0.5,
        "rules": {},
    }
