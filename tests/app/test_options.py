import shlex
import sys

import pytest
import yaml

from bitextlake.app.discovery import jobs
from bitextlake.app.flags import parse_flags
from bitextlake.app.pipeline import load_pipeline
from bitextlake.app.reference import pages
from bitextlake.base.errors import UserError
from bitextlake.base.resources import shipped
from bitextlake.checks.options import CheckOptions
from tests.conftest import ROOT


def pipeline(work, text, lake=None, **settings):
    return load_pipeline(str(work.write("p.yaml", text)), settings, lake)


def test_flags_and_yaml_give_the_same_job(work):
    [step] = pipeline(work, "lake: L\nsteps:\n  - dedup: {threshold: 0.9, fuzzy: false, corpus: [no, 1.10]}")
    flags = ["--lake", "L", "--threshold", "0.9", "--no-fuzzy", "--corpus", "no,1.10", "--reset"]
    assert step == parse_flags(jobs()["dedup"], flags)
    assert (step.threshold, step.fuzzy, step.corpus) == (0.9, False, ["no", "1.10"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dedupe", "Did you mean dedup?"),
        ("dedup --treshold 0.9", "no option --treshold. Did you mean --threshold?"),
        ("dedup --threshold 80", "--threshold: should be less than or equal to 1, not '80'"),
        ("dedup --by both", "--by: should be 'pair', 'source', 'target' or 'either'"),
        ("dedup --no-near --fuzzy", "cannot go with"),
        ("export --where a --where b", "--where is given twice"),
        ("dedup extra", "unexpected argument 'extra'"),
        ("dedup --langs en", "--langs: 'en' is not two known language codes"),
        ("export --out a.tsv", "export needs --langs"),
        ("check --forget plugin", "--forget: plugin is no option that is remembered. Did you mean plugins."),
        ("curate a.tsv --langs en-de --corpus a --report a.tsv", "--report: the name of a report must end in .html"),
        ("why", "why needs FILE:LINE"),
        ("status", "There is no lake at"),
        ("run nothing", "neither a file nor a shipped pipeline"),
        ("run curate --set langs=en-de", "needs --set files=... --set corpus=..."),
    ],
)
def test_mistakes_get_one_message(work, command, message):
    assert message in work.refusal(command)
    assert not work.lake.exists()


def test_advice_repeats_the_options_that_were_used():
    flags = [
        "--max-chars",
        "60",
        "--skip",
        "too_long,markup",
        "--rules",
        "odd=src = 'it''s'",
        "--block-list",
        "a b.txt",
    ]
    job = parse_flags(jobs()["check"], flags)
    assert parse_flags(jobs()["check"], shlex.split(job.as_flags(CheckOptions))) == job


@pytest.mark.parametrize("name", jobs())
def test_every_job_has_help(name, capsys):
    with pytest.raises(SystemExit):
        parse_flags(jobs()[name], ["--help"])
    shown = " ".join(capsys.readouterr().out.split())
    assert all(field.description.split()[0] in shown for field in jobs()[name].model_fields.values())
    assert name.split()[0] not in sys.stdlib_module_names


def test_the_reference_pages_are_current():
    assert {name: (ROOT / "docs/reference" / name).read_text("utf-8") for name in pages()} == pages(), "run `make docs`"


def test_parameters_stay_text(work):
    text = """
    params: {files: , name: web}
    steps:
      - ingest: {files: ["${files}", last.tsv], langs: en-de, corpus: "${name}-2", src-col: 3}
      - overlap
      - status:
    """
    steps = pipeline(work, text.encode("utf-16"), lake="other", files=["a, b.tsv", "}]: ${name}"])
    assert [(step.name, step.lake) for step in steps] == [
        ("ingest", "other"),
        ("overlap", "other"),
        ("status", "other"),
    ]
    assert (steps[0].files, steps[0].corpus, steps[0].src_col) == (
        ["a, b.tsv", "}]: ${name}", "last.tsv"],
        "web-2",
        "3",
    )


LAUGHS = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{f'*{before}, ' * 9}]\n" for before, name in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- dedup: {}", "needs `steps:`"),
        ("steps: [dedup]\nstep: 1", "unknown key 'step'"),
        ("steps: [dedup, {dedup: {treshold: 1}}]", "step 2: dedup has no option treshold. Did you mean threshold?"),
        ("steps:\n  - dedup:\n    threshold: 0.9", "a step is one command"),
        ("steps: [{dedup: {by: pair, by: source}}]", "a key twice"),
        ('steps: [{dedup: {langs: "${langs}"}}]', "not declared"),
        ("steps: [{dedup: {langs: ${langs}}}]", "put quotes"),
        ("steps: [{check: {reset: false}}]", "uses no remembered settings"),
        ("steps: [{run: {pipeline: p.yaml}}]", "cannot run another pipeline"),
        ("steps:\n\t- dedup", "line 2"),
        ("steps: " + "[" * 5000, "nests deeper"),
        ("steps: &s [*s]", "recursive"),
        (LAUGHS, "expands to more"),
        (b"steps: [caf\xe9]", "not valid YAML"),
    ],
    ids=range(14),
)
def test_bad_pipelines(work, text, message):
    with pytest.raises(UserError) as refusal:
        pipeline(work, text)
    assert message in str(refusal.value)


def test_a_late_mistake_stops_the_first_step(work):
    work.write("a.tsv", "a\tb\n")
    first = "{ingest: {files: a.tsv, langs: en-de, corpus: a}}"
    work.write("p.yaml", f"steps: [{first}, {first.replace('a.tsv', 'b.tsv')}]")
    assert "b.tsv does not exist" in work.refusal("run p.yaml")
    assert not work.lake.exists()


def test_shipped_pipelines_are_valid():
    values = {"files": "a.tsv", "folder": "in", "langs": "en-de", "corpus": "a", "out": "b.tsv"}
    values |= {"baseline": "a.tsv", "test": "b.tsv", "src": "en", "tgt": "de", "report": "a.html"}
    values |= {"clean": "a.tsv", "noisy": "b.tsv", "dev": "c.tsv", "preset": "tiny", "filtered": "d.tsv"}
    values |= {"pool": "a.txt", "name": "a", "size": "9", "forward": "a", "backward": "b", "precision": "0.9"}
    values |= {"gold": "e.tsv", "step": "0.2", "method": "mixture", "rounds": "2", "min_score": "0.1"}
    for name, text in shipped("pipelines", ".yaml").items():
        assert load_pipeline(name, {key: values[key] for key in yaml.safe_load(text)["params"]}, None)
