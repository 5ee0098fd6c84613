"""What the command does around its jobs."""

import json
import re

from bitextlake.app import pipeline
from bitextlake.app.discovery import jobs
from bitextlake.app.job import Outcome
from bitextlake.engine.session import engine
from tests.samples import PAIRS


def test_a_step_sees_the_verdicts_that_earlier_steps_changed_and_the_pipeline_is_read_once(work, monkeypatch):
    reads, read = [], pipeline.read_yaml
    monkeypatch.setattr(pipeline, "read_yaml", lambda name: reads.append(name) or read(name))
    work.write("web.tsv", [*PAIRS, PAIRS[0]])
    count = {"sql": {"query": "SELECT count(*) AS n FROM verdicts WHERE kept", "format": "jsonl"}}
    steps = [
        {"ingest": {"files": "web.tsv", "langs": "en-de", "corpus": "web"}},
        count,
        {"dedup": {"near": False}},
        count,
    ]
    printed = work.run("run", work.write("p.yaml", json.dumps({"steps": steps})))
    assert (re.findall(r'"n": ?(\d+)', printed), len(reads)) == (["4", "3"], 1)


def test_the_size_of_a_session_does_not_carry_over(work, monkeypatch):
    partitions = []

    def run(job, runner):
        if not partitions:
            runner.reader.resize(10**9)
        partitions.append(engine().partitions)
        return Outcome()

    monkeypatch.setattr(jobs()["status"], "run", run)
    work.run("run", work.write("p.yaml", "steps: [status, status]"))
    assert partitions[0] > 1000 > partitions[1]


def test_a_check_of_many_corpora_gives_each_a_row(work):
    for number in range(6):
        work.write(f"in/c{number}.tsv", [PAIRS[0], ("Wait 7 days.", "Warte 9 Tage.")])
    work.run("ingest in --langs en-de --corpus-per-file")
    rows = [" ".join(line.split()) for line in work.run("check").partition("\n\n")[0].splitlines()[2:]]
    assert rows == [f"en-de c{number} 2 1 50.0 replaced_content 1" for number in range(6)]
