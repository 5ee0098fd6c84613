"""With a tiny random M2M-100 and BERT. CLD2 does not know Fula, so the invented words pass for it."""

import math
import random
import re
import shutil
from collections import Counter

import pytest
import sacrebleu
from scipy.stats import kendalltau

from bitextlake.lake import resume
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.translator import output_limit
from bitextlake.testsets.difficulty import run
from tests import invented
from tests.conftest import Workspace

GOOD = [source for source, _ in invented.pairs(200, 7)]
BAD = {
    "duplicate": GOOD[0].upper(),
    "blocked": "Bado verboten gamo pona.",
    "too_short": "Bado.",
    "too_long": "Bado " * 50,
}
TRAINING = [(GOOD[1].lower(), "a"), (f"{GOOD[2][:-2]}x", "b")]
POOL = [(text, "abbb"[at % 4], f"topic {at % 7}") for at, text in enumerate([*GOOD, *BAD.values()])]


@pytest.fixture(scope="module")
def work(tmp_path_factory, tiny_labse, tiny_m2m100):
    work = Workspace(tmp_path_factory.mktemp("testset"))
    shutil.copytree(tiny_m2m100, work.folder / "model")
    work.models = [
        "--model",
        "./model",
        "--bertscore-model",
        tiny_labse,
        "--bertscore-layer",
        1,
        "--precision",
        "float32",
        "--beam",
        1,
    ]
    work.write("pool.tsv", [("text", "domain", "topic"), *POOL])
    work.write("block.txt", "verboten")
    work.run("ingest --langs ff-en --corpus web", work.write("web.tsv", TRAINING))
    work.build = (
        "testset pool.tsv --langs ff-de --langs ff-is --testset hard --size 12 --block-list block.txt --no-fuzzy"
    )
    work.built = work.attempt(work.build, *work.models)
    assert work.built.code == 0, work.built.err
    return work


def test_every_sentence_has_its_reason_and_its_measures(work):
    reasons = {number - 2: reason for number, reason in work.rows("pool_verdicts", "sentence_id", "reason")}
    assert [reasons[len(GOOD) + at] for at in range(len(BAD))] == list(BAD)
    assert (len(reasons), reasons[1], reasons[2]) == (len(POOL), "in_training", "in_training")
    assert Counter(reasons.values())[None] == 60
    assert "no spaCy parser for ff" in work.built.err
    words = [re.findall(r"\w+", text.lower()) for text, *_ in POOL]
    counts = Counter(word for found in words for word in found)
    stored = sorted(work.rows("sentence_measures", "sentence_id", "frequency"))
    assert [row[1] for row in stored] == pytest.approx(
        [sum(math.log(counts[w] / counts.total()) for w in found) for found in words], abs=1e-3
    )
    for table in ("monolingual", "sentence_measures", "difficulty", "mean_difficulty", "pool_verdicts"):
        work.check_table(table)


def test_each_target_gets_a_balanced_set_that_is_hard_for_it(work):
    sets = []
    for direction in ("ff-de", "ff-is"):
        rows = [row | {"line": row["line"] or 0} for row in work.rows("candidates", direction=direction)]
        chosen, easier = ([row for row in rows if row["reason"] == reason] for reason in (None, "easier"))
        assert sorted(row["line"] for row in chosen) == list(range(1, 13))
        assert Counter(row["domain"] for row in chosen) == {"a": 6, "b": 6}
        assert len({row["topic"] for row in chosen}) == 7
        assert sum(row["difficulty"] for row in chosen) / 12 > sum(row["difficulty"] for row in easier) / len(easier)
        sets.append({row["text"] for row in chosen})
    assert sets[0] != sets[1]
    assert "skipped" in work.attempt(work.build, *work.models).err


def test_difficulty_is_that_of_plain_ctranslate2_and_bert_score(work, tiny_labse, tiny_m2m100):
    import ctranslate2
    from bert_score import score
    from transformers import AutoTokenizer

    model, tokenizer = (
        ctranslate2.Translator(str(work.folder / "model")),
        AutoTokenizer.from_pretrained(tiny_m2m100.parent / "checkpoint"),
    )

    def translate(text, source, target):
        tokenizer.src_lang = source
        tokens = tokenizer.convert_ids_to_tokens(tokenizer.encode(text))
        limit = output_limit(len(tokens), 128)
        [result] = model.translate_batch(
            [tokens], [[f"__{target}__"]], beam_size=1, max_decoding_length=limit, min_decoding_length=0
        )
        pieces = [token for token in result.hypotheses[0] if not token.startswith("__")]
        return tokenizer.decode(tokenizer.convert_tokens_to_ids(pieces), skip_special_tokens=True)

    rows = work.rows("difficulty", pivot="de")
    assert all((row["difficulty"] is None) == row["truncated"] for row in rows)
    rows = [row for row in rows if row["restored"] and not row["truncated"]]
    restored = [translate(translate(row["text"], "ff", "de"), "de", "ff") for row in rows]
    recall = score(restored, [row["text"] for row in rows], model_type=str(tiny_labse), num_layers=1, batch_size=1)[1]
    assert [row["difficulty"] for row in rows] == pytest.approx((1 - recall).tolist(), abs=1e-4)
    assert len(set(restored)) > 3
    by_pivot = [dict(work.rows("difficulty", "text", "difficulty", pivot=pivot)) for pivot in ("de", "is")]
    for text, mean in work.rows("mean_difficulty", "text", "difficulty"):
        both = [found[text] for found in by_pivot]
        assert mean == (None if None in both else pytest.approx(sum(both) / 2))


def test_seven_partitions_a_stop_and_known_sentences_change_nothing(work, monkeypatch):
    texts = [*GOOD[:40], GOOD[0], "bado " * 200]
    monkeypatch.setattr(run, "_SENTENCES_PER_BUNDLE", {False: 3})
    monkeypatch.setattr(Placement, "tasks", lambda _: 1)
    alone = Workspace(work.folder, "other")
    command = ["difficulty --langs ff-de --corpus some", work.write("some.txt", "\n".join(texts)), *work.models]
    real, calls = resume.save_rows, []

    def stop_once(rows, folder, **options):
        calls.append(rows)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(rows, folder, **options)

    monkeypatch.setattr(resume, "save_rows", stop_once)
    assert alone.attempt(*command).code == 130
    assert "Resuming after 1 of 14" in alone.attempt(*command).err
    monkeypatch.setattr(Placement, "tasks", lambda _: 7)
    work.run(*command)
    one, seven = (dict(each.rows("difficulty", "text", "difficulty", corpus="some")) for each in (alone, work))
    assert len(alone.rows("difficulty")) == len(work.rows("difficulty", corpus="some")) == 41
    assert one == pytest.approx(seven, abs=1e-6)
    assert one[texts[-1].strip()] is None


def test_from_translators_to_evaluation_validation_and_the_report(work):
    work.run("testset export --testset hard --langs ff-de --out out/hard.xlsx --out out/hard.txt")
    sources = work.lines("out/hard.txt")
    assert len(work.lines("out/hard.meta.jsonl")) == 12
    assert "Choose with --langs" in work.refusal("testset export --testset hard --out a.txt")
    references = [dict(invented.pairs(200, 7))[source] for source in sources]
    work.write("out/hard.txt", "\n".join(references))
    assert "someone's work" in work.refusal("testset export --testset hard --langs ff-de --out out/hard.txt")
    work.run("testset import out/hard.txt --testset hard --langs ff-de --no-check")
    assert work.rows("testsets", "src", "references") == [(a, [b]) for a, b in zip(sources, references, strict=True)]

    references[2] += " Il."
    again = work.write("again.csv", f"id,source,translation\n3,{sources[2]},{references[2]}\n")
    work.run("testset import --testset hard --langs ff-de --no-check --update", again)
    assert work.rows("testsets", "references") == [[text] for text in references]

    chance = random.Random(0)
    outputs = {
        name: [" ".join(w for w in text.split() if chance.random() > 0.2) for text in references] for name in "pqrs"
    }
    human = {name: [chance.random() for _ in sources] for name in outputs}
    files = [work.write(f"hyp.{name}.de", "\n".join(lines)) for name, lines in outputs.items()]
    out = work.run("evaluate --testset hard --metric chrf --system ./model --precision float32 --hypotheses", *files)
    assert "model also chose this test set" in out
    work.write(
        "mqm.tsv", [("system", "seg_id", "mqm"), *((n, at, s) for n in human for at, s in enumerate(human[n], 1))]
    )
    validate = (
        "testset validate --langs ff-de --testset hard --human mqm.tsv --metric chrf --percent 50,100 --subsets 20"
    )
    assert "First run `bitextlake difficulty" in work.refusal(validate)
    work.run("difficulty --langs ff-de --corpus hard --role test", *work.models)
    work.run(validate)
    difficulty = dict(work.rows("difficulty", "text", "difficulty", source="de-ff test set"))
    hardest = sorted(range(12), key=lambda at: -difficulty[sources[at]])[:6]
    by_metric = [
        sacrebleu.corpus_chrf([lines[at] for at in hardest], [[references[at] for at in hardest]]).score
        for lines in outputs.values()
    ]
    expected = kendalltau([sum(scores[at] for at in hardest) for scores in human.values()], by_metric).statistic
    assert work.rows("validations", "hardest", percent=50) == [pytest.approx(expected)]

    work.run("report --langs ff-de --out report.html")
    assert all(part in (work.folder / "report.html").read_text() for part in ("topic 6", "Kendall", "even domains"))


def test_an_exported_set_is_not_replaced_unasked_and_a_shared_one_uses_the_mean(work):
    assert "was exported for translation" in work.refusal(f"{work.build} --shared", *work.models)
    work.run(f"{work.build} --shared --redraw --beside hard", *work.models)
    german, icelandic = (
        set(work.rows("candidates", "line", "text", "difficulty", direction=d)) for d in ("ff-de", "ff-is")
    )
    assert german == icelandic
    assert {row[1:] for row in german} == set(work.rows("mean_difficulty", "text", "difficulty", source="candidates"))
    work.run("remove --langs ff-de --corpus hard --role test")
    assert len(work.rows("candidates")) == 120
    work.run("remove --langs ff-de --corpus hard --role mono --cascade")
    assert not work.rows("candidates")


@pytest.mark.slow
def test_a_million_sentences_never_come_to_the_driver(spark, tmp_path, tiny_labse, monkeypatch):
    from tests.methods.models import checkpoints

    work, fetched, size = Workspace(tmp_path), [], 1_000_000

    def counted(real):
        return lambda *arguments: (found := real(*arguments), fetched.append(len(found)))[0]

    frame_class = type(spark.range(1))
    for name in ("collect", "toArrow", "toPandas", "toLocalIterator"):
        monkeypatch.setattr(frame_class, name, counted(getattr(frame_class, name)))
    rows = (
        (text, "ab"[at % 9 > 0], "rare" if at == 77 else at % 50)
        for at, (text, _) in enumerate(invented.pairs(size, 0))
    )
    models = [
        "--model",
        checkpoints.save(checkpoints.m2m100, tmp_path / "m2m", brief=True),
        "--bertscore-model",
        tiny_labse,
    ]
    pool = work.write("pool.tsv", [("text", "domain", "topic"), *rows])
    out = work.run("testset --langs ff-de --testset big --size 100 --beam 1 --bertscore-layer 1", pool, *models)
    assert 5000 < max(fetched) < 6000
    assert sum(fetched) < 10_000
    assert len(work.rows("pool_verdicts", "sentence_id")) == size
    assert re.search("even domains +met", out)
    assert re.search("frequency like the pool's +met", out)
