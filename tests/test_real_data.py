"""The jobs on public corpora, against plain Python and a comparison of every two pairs."""

import gzip
from collections import defaultdict

import pytest

from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.policy import CorpusPolicy
from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.load import LoadCorpora
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Runner
from bitextlake.text.normalise import safe
from tests import reference
from tests.conftest import Workspace


def corpora_in(data):
    """{(lang_pair, corpus): (file, source column, score column)}"""
    found = {}
    for file in sorted(data.glob("paracrawl-human/v*/*.tsv.gz")):
        found[file.name[:5], file.parent.name] = (file, 3, 7 if file.parent.name == "v3" else 5)
    for file in sorted([*data.glob("train-en-ro/*.tsv.gz"), *data.glob("train-en-zh/*.tsv.gz")]):
        found[file.parent.name[-5:], file.name.removesuffix(".tsv.gz")] = (file, 1, None)
    return found


@pytest.fixture(scope="module")
def expected(data):
    """The pairs of each corpus, read in the plainest way."""
    corpora = {}
    for key, (file, column, score) in corpora_in(data).items():
        rows = [line.split("\t") for line in gzip.decompress(file.read_bytes()).decode().split("\n")[:-1]]
        pairs = [
            {"pair_id": line, "src": safe(row[column - 1]), "tgt": safe(row[column])}
            | {"publisher_score": score and float(row[score - 1])}
            for line, row in enumerate(rows, 1)
        ]
        corpora[key] = [pair for pair in pairs if pair["src"] and pair["tgt"]]
    assert len(corpora) == 23 + 2 * 26 + 6 + 9
    return corpora


@pytest.fixture(scope="module")
def work(data, tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("real"))
    runner, inputs = Runner(locate(str(work.lake)), CorpusPolicy()), {}
    for key, (file, _, _) in corpora_in(data).items():
        inputs[CorpusKey(*key)] = find_inputs(InputOptions(files=str(file), langs=key[0], no_fix=["all"])).sources
    runner.make(LoadCorpora(runner.lake, inputs))
    return work


def by_corpus(rows):
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["lang_pair"], row["corpus"]].append(row)
    return grouped


def test_pairs(work, expected):
    found = by_corpus(work.rows("pairs"))
    for key, pairs in expected.items():
        assert [{name: row[name] for name in pairs[0]} for row in found[key]] == pairs


def test_exact_and_near_duplicates(work, expected):
    work.run("dedup --no-fuzzy")
    found = by_corpus(work.rows("duplicates"))
    for key, pairs in expected.items():
        assert {row["pair_id"]: (row["kept_id"], row["kind"]) for row in found[key]} == reference.exact_and_near(pairs)
    assert {row["kind"] for rows in found.values() for row in rows} == {"exact", "near"}


def test_fuzzy_duplicates(work, expected):
    work.run("dedup --fuzzy")
    found = by_corpus(work.rows("duplicates"))
    fuzzy, missed = defaultdict(int), defaultdict(int)
    for key, pairs in expected.items():
        by_id, gone = {pair["pair_id"]: pair for pair in pairs}, {row["pair_id"] for row in found[key]}
        for row in found[key]:
            pair, kept = by_id[row["pair_id"]], by_id[row["kept_id"]]
            assert row["kept_id"] not in gone
            assert reference.best_first([pair, kept])[0] is kept
            assert row["kind"] == reference.kind(pair, kept)
            assert row["similarity"] == reference.similarity(pair, kept) >= 0.8
        assert gone >= set(reference.exact_and_near(pairs))
        group = key[1] if key[1] in ("v3", "v6-1", "v6-2") else f"train-{key[0]}"
        fuzzy[group] += sum(row["kind"] == "fuzzy" for row in found[key])
        missed[group] += len(reference.matching_a_better_one([p for p in pairs if p["pair_id"] not in gone]))
    print({group: f"{fuzzy[group]} found, {missed[group]} missed" for group in fuzzy})
    for group, count in fuzzy.items():
        assert count > 0
        assert missed[group] <= 0.05 * count


def test_overlap_and_sizes(work, expected):
    work.run("overlap")
    rows = {(row["lang_pair"], row["corpus"], row["other"]): row for row in work.rows("overlap")}
    for lang_pair in {lang_pair for lang_pair, _ in expected}:
        corpora = {name: pairs for (held, name), pairs in expected.items() if held == lang_pair}
        for names, counts in reference.overlap(corpora).items():
            row = rows.pop((lang_pair, *names))
            assert {name: row[name] for name in counts} == counts
    assert not rows
    stats = work.rows("corpus_stats", "lang_pair", "corpus", "distinct_pairs", "src_tokens", "tgt_tokens")
    assert {row[:2]: row[2:] for row in stats} == {key: reference.sizes(pairs) for key, pairs in expected.items()}
