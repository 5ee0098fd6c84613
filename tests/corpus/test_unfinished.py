import shlex

import pytest

from bitextlake.app.discovery import build
from bitextlake.app.flags import command_line, parse_flags
from bitextlake.app.position import at_step, running
from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.unfinished import mark, owed_steps, tick_off
from bitextlake.corpus.verdicts import refuse_stale
from bitextlake.lake.state import SliceRecord, State

WEB = Corpus("en-de", "web", [])
JOBS = {
    "check": build("check", {}),
    "dedup": build("dedup", {}),
    "score": build("score", {"scorer": "lexacc"}),
    "other": build("dedup", {"corpus": "other"}),
    "export": build("export", {"langs": "en-de", "out": "x.tsv"}),
}


def steps(names):
    return [step for name in names.split() for step in JOBS[name].curation_steps(WEB.key)]


def marked(*commands, **flags):
    """`flags` has the tables in which the corpus has a slice."""
    slices = [
        SliceRecord(table=table, key=WEB.key, fingerprint="f", details={"flags": text}) for table, text in flags.items()
    ]
    state = State(slices={made.name: made for made in slices})
    for names in commands:
        mark(state, WEB.key, "bitextlake run p.yaml", steps(names))
    return state


def owed(state):
    return " ".join(step.command.split()[1] for step in owed_steps(state, WEB))


@pytest.mark.parametrize(
    ("commands", "flags", "expected"),
    [
        (["check other export"], {}, "check"),
        (["check dedup"], {"failures": ""}, "dedup"),
        (["check dedup"], {"failures": "", "duplicates": ""}, ""),
        (["check dedup"], {"failures": "--skip markup", "duplicates": ""}, "check dedup"),
        (["check dedup score", "check"], {}, "dedup score check"),
        (["check dedup score", "export"], {}, "check dedup score"),
        (["check dedup score", "check dedup"], {"failures": "", "duplicates": ""}, ""),
    ],
)
def test_what_is_owed(commands, flags, expected):
    assert owed(marked(*commands, **flags)) == expected


def test_a_step_counts_once_its_result_is_there():
    state = marked("check dedup", failures="--skip markup")
    tick_off(state, WEB.key, steps("check dedup"))
    assert owed(state) == "dedup"


def test_a_step_by_hand_waits_only_for_those_before_it():
    with running(JOBS["score"]):
        assert owed(marked("check score dedup")) == "check"


@pytest.mark.parametrize(("left", "expected"), [("check dedup", ""), ("check check dedup", "check")])
def test_a_pipeline_does_not_wait_for_its_own_later_steps(left, expected):
    pipeline = [JOBS[name] for name in ("check", "export", "check", "dedup")]
    with at_step(build("run", {"pipeline": "p.yaml"}), pipeline, 1):
        assert owed(marked(left)) == expected


def test_a_lexicon_can_be_learned_for_the_scores_that_are_owed():
    refuse_stale(marked("score dedup"), [WEB], but=["dedup", "score"])
    with pytest.raises(UserError, match="bitextlake dedup"):
        refuse_stale(marked("dedup score"), [WEB], but=["dedup", "score"])


def test_the_command_in_a_message_can_be_typed():
    options = {"files": ["a b.tsv", "it's.tsv"], "langs": "de-en", "header": False, "append": False, "near": False}
    job = build("curate", options | {"rules": {"long": "length(src) > 9"}, "skip": "markup", "threshold": 0.9})
    assert parse_flags(type(job), shlex.split(command_line(job))[2:]).model_dump() == job.model_dump()
