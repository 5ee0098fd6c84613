"""A later release adds a rule as one file."""

import json

import pytest

from bitextlake.checks.options import CheckOptions
from tests.conftest import Workspace
from tests.later_release import run_with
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
UNCHANGED, ENABLED, WHY, OUT_OF_BOUNDS, HELP = COMMANDS = (
    "check --json",
    "check --enable fragment --min-chars 8",
    "why web.tsv:4",
    "check --min-chars 0",
    "check --help",
)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("new_rule"))
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", [*PAIRS[:3], ("Room 7", "Zimmer 9")]))
    work.run("check")
    return work


@pytest.fixture(scope="module")
def later(work):
    """The results, by command."""
    return dict(zip(COMMANDS, run_with(work, "bitextlake.checks.rules", RULE, *COMMANDS), strict=True))


def test_it_drops_a_pair_and_its_reason_takes_its_place(work, later):
    assert "fragment" in later[ENABLED].out
    assert work.rows("failures", "pair_id", "reasons") == [(4, ["fragment", "replaced_content"])]
    assert "dropped: fragment, replaced_content" in later[WHY].out


def test_its_threshold_is_a_flag_with_help_and_bounds(later):
    assert "--min-chars N The shortest side, in characters. Default: 5." in " ".join(later[HELP].out.split())
    assert "--min-chars: should be greater than or equal to 1" in later[OUT_OF_BOUNDS].err


def test_while_it_is_off_a_checked_corpus_is_skipped(later):
    assert [job["outcome"] for job in json.loads(later[UNCHANGED].out)["jobs"]] == ["skipped"]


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
