"""Promised scripts, the rules for crawls, and what `check` says of them."""

import pytest

from bitextlake.corpus.tables import FAILURES
from bitextlake.engine.users_sql import names_in
from tests.conftest import Workspace

HANS = [("The economy of this country", "这个国家的经济"), ("We are learning to read", "我们在学习读书")]
HANT = [("The history of this country", "這個國家的歷史")]
CRAWL = [
    ("http://good.org/en", "http://good.org/de", "The bridge is closed today.", "Die Brücke ist heute gesperrt.", 0.9),
    ("http://good.org/en", "http://de.bad.org/", "The shop opens in the morning.", "Der Laden öffnet am Morgen.", 0.8),
    ("http://good.org/a", "http://good.org/b", "Our office is on +49 30 901820.", "Unser Büro hat +49 30 901820.", 0.6),
]


def failed(work, corpus):
    return dict(work.rows("failures", "pair_id", "reasons", corpus=corpus))


@pytest.mark.every_engine
def test_a_promise_holds_for_its_own_source_and_is_changed_without_measuring(work):
    work.write("a.tsv", HANS + HANT)
    work.run("ingest a.tsv --corpus a --langs en-zh")
    first, skipped = work.attempt("check"), work.attempt("check --langs en-zh-Hans")
    assert "a (en-zh) is not held to Hans" in skipped.err
    for printed in (first.out, skipped.out):
        assert "The Chinese side of a (en-zh) is in two scripts: 66.7% Hans, 33.3% Hant." in printed
        assert "`--langs en-zh-Hans`. To convert the rest, give `--fix simplify`." in printed
    assert failed(work, "a") == {}
    exported = work.attempt("export --langs eng_Latn-zho_Hant --out out.tsv").err
    assert "a (en-zh) is not held to Hant" in exported
    assert "Latn" not in exported

    work.run("ingest a.tsv --corpus a --langs en-zh-Hans")
    assert not work.reader().current(FAILURES, ("en-zh", "a"))
    work.run("ingest --langs en-zh-Hant --corpus a --append", work.write("b.tsv", HANT + HANS[:1]))
    assert "two scripts" not in work.run("check")
    assert failed(work, "a") == {3: ["wrong_script"], 2**40 + 2: ["wrong_script"]}
    assert dict(work.rows("runs", "counts", job="check")[-1])["measured"] == 2


def test_an_emptied_corpus_is_explained_and_a_fix_mends_it(work):
    work.write("a.tsv", HANT)
    message = work.refusal("curate a.tsv --langs en-zh-Hans --out clean.tsv --report r.html")
    assert "dropped 100% of a (en-zh). Its Chinese side is 100.0% Hant, but --langs named Hans." in message
    assert "`--langs en-zh-Hant`, or convert it with `--fix simplify`, or give `--skip wrong_script`" in message
    assert "Chinese 100.0% Hant" in (work.folder / "r.html").read_text("utf-8")
    work.run("ingest a.tsv --corpus a --langs en-zh-Hans --fix simplify")
    assert "wrong_script dropped" not in work.run("check")
    assert failed(work, "a") == {}

    work.write("b.tsv", [("We have to leave before it gets dark.", "Hamein andhera hone se pehle nikalna hoga.")])
    work.run("ingest b.tsv --corpus b --langs en-hi")
    printed = work.run("check --corpus b")
    assert "Its Hindi side is 100.0% Latn, but Hindi is written in Deva." in printed
    assert "ingest it again with `--langs en-hi-Latn`" in printed


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("crawl"))
    work.run("ingest --langs en-de --corpus-per-file", work.write("web.tsv", CRAWL))
    work.run(
        "ingest --langs en-de --corpus-per-file",
        work.write("plain.tsv", [("Good morning, my friend.", "Guten Morgen, mein Freund.")]),
    )
    return work


@pytest.mark.every_engine
def test_sites_and_personal_data(crawl):
    crawl.write("sites.txt", "bad.org\n")
    crawl.write("p.yaml", "steps:\n  - check: {block_sites: sites.txt, enable: personal_data}\n")
    assert "no pair of plain (en-de) came with a URL" in crawl.run("run p.yaml")
    assert failed(crawl, "web") == {2: ["blocked_site"], 3: ["personal_data"]}
    again = crawl.attempt("check")
    assert "skipped" in again.err
    assert "no pair of plain (en-de) came with a URL" in again.out

    crawl.write("sites.txt", "www.good.org\n")
    crawl.run("check")
    assert failed(crawl, "web") == {1: ["blocked_site"], 2: ["blocked_site"], 3: ["personal_data", "blocked_site"]}
    crawl.run("check --skip blocked_site,personal_data")
    assert failed(crawl, "web") == {}
    assert "Give --block-sites" in crawl.refusal("check --reset --enable blocked_site")


@pytest.mark.every_engine
def test_null_columns_draw_a_warning(crawl):
    rules = ["--rules", "low=publisher_score < 0.7", "--rules", "odd=meta['nope'] = 'x' OR meta['1'] = 'x'"]
    printed = crawl.run("check --reset", *rules)
    assert [line.split(". ")[0] for line in printed.splitlines() if line.startswith("Warning")] == [
        "Warning: the rule low uses publisher_score, which is null throughout plain (en-de)",
        "Warning: the rule odd uses meta['1'], which is null throughout plain (en-de)",
        "Warning: the rule odd uses meta['nope'], which is null throughout plain (en-de), web (en-de)",
    ]
    said = crawl.attempt("export --langs en-de --out a.tsv --where", "publisher > 0.5 AND tgt_script = 'Latn'").err
    assert said.count("Warning") == 1
    assert "--where uses publisher, which is null throughout plain (en-de)." in said
    said = crawl.attempt("export --langs en-de --out b.tsv --min-score 0.5").err
    assert "publisher_score is null for every pair to choose from in plain (en-de)" in said


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("`Publisher_Score` < 1 -- raw_src", {"publisher_score": None}),
        ("""meta["Url"] = 'raw_src'""", {"meta['Url']": "Url"}),
        ("try_element_at(META, 'a') = meta.b", {"try_element_at": None, "meta['a']": "a", "meta.b": "b"}),
        ("meta[file] = coalesce(raw_src, src)", dict.fromkeys(["meta", "file", "coalesce", "src"])),
    ],
)
def test_the_names_in_a_condition(sql, names):
    assert {label: key for label, (_, key) in names_in(sql, ["meta"]).items()} == names


def test_a_users_rule_takes_the_place_of_a_built_in_one(crawl):
    crawl.write(
        "own.py", "from bitextlake.checks.custom import rule\n@rule\ndef personal_data(s, t): return 'shop' in s"
    )
    printed = crawl.run("check --reset --corpus web --plugins own.py --rules wrong_script=line=1")
    assert "A rule of your own is named wrong_script, and takes the place of the built-in one" in printed
    assert failed(crawl, "web") == {1: ["wrong_script"], 2: ["personal_data"]}
    assert "wrong_script=line=1" in crawl.run("status")
    assert "dropped: wrong_script" in crawl.run("why web.tsv:1")
    assert "skipped" in crawl.attempt("check --corpus web").err
    assert "Rename your own rule" in crawl.refusal("check --corpus web --enable personal_data")
