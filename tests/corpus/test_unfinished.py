import shlex

import pytest

from bitextlake.app.discovery import build
from bitextlake.app.flags import command_line, parse_flags
from bitextlake.app.position import Position
from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.unfinished import Underway, owed_steps, refuse_unfinished
from bitextlake.lake.state import SliceRecord, State

WEB = Corpus("en-de", "web", [])
FACTS = {"failed": 0, "caught": {}, "alone": {}, "rule": {}, "kinds": {}}
JOBS = {
    "check": build("check", {}),
    "dedup": build("dedup", {}),
    "score": build("score", {"scorer": "lexacc"}),
    "other": build("dedup", {"corpus": "other"}),
    "export": build("export", {"langs": "en-de", "out": "x.tsv"}),
}


def steps(names):
    return [step for name in names.split() for step in JOBS[name].curation_steps()]


def marked(*commands, **flags):
    """`flags` has the tables in which the corpus has a slice."""
    slices = [
        SliceRecord(table=table, key=WEB.key, fingerprint="f", details=FACTS | {"flags": text})
        for table, text in (flags | {"pairs": ""}).items()
    ]
    state = State(slices={made.name: made for made in slices})
    for names in commands:
        Underway("bitextlake run p.yaml").mark(state, WEB.key, steps(names))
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
    Underway(now=steps("check dedup")).after_job(state, touched=[])
    assert owed(state) == "dedup"


def test_a_step_by_hand_waits_only_for_those_before_it():
    with Position.of_command(JOBS["score"]).entered():
        assert owed(marked("check score dedup")) == "check"


@pytest.mark.parametrize(("left", "expected"), [("check dedup", ""), ("check check dedup", "check")])
def test_a_pipeline_does_not_wait_for_its_own_later_steps(work, left, expected):
    file = work.write("p.yaml", "steps: [check, {export: {langs: en-de, out: x.tsv}}, check, dedup]")
    pipeline = build("run", {"pipeline": str(file)})
    with Position.of_command(pipeline).part(pipeline, 1, pipeline.parts[1]).entered():
        assert owed(marked(left)) == expected


def test_a_lexicon_can_be_learned_for_the_scores_that_are_owed():
    refuse_unfinished(marked("score dedup"), [WEB], before_scores=True)
    with pytest.raises(UserError, match="bitextlake dedup"):
        refuse_unfinished(marked("dedup score"), [WEB], before_scores=True)


def test_the_command_in_a_message_can_be_typed():
    options = {"files": ["a b.tsv", "it's.tsv"], "langs": "de-en", "header": False, "append": False, "near": False}
    job = build("curate", options | {"rules": {"long": "length(src) > 9"}, "skip": "markup", "threshold": 0.9})
    assert parse_flags(type(job), shlex.split(command_line(job))[2:]).model_dump() == job.model_dump()
