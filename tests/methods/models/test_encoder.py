import numpy as np
import pyarrow as pa
import pytest

from bitextlake.base.errors import UserError
from bitextlake.methods.models import conversion
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.encoder import cosines, encode
from bitextlake.methods.models.model import Model
from tests import invented
from tests.samples import PAIRS

pytestmark = pytest.mark.slow

TEXTS = [*(text for pair in PAIRS for text in pair), "我明天去图书馆。", "long " * 700, PAIRS[0][0]]


def reference(name, texts):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(name), device="cpu").encode(list(texts), normalize_embeddings=True)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("sentence-transformers/all-MiniLM-L6-v2", marks=pytest.mark.short),
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "sentence-transformers/LaBSE",
    ],
)
def test_float32_matches_sentence_transformers_and_int8_ignores_the_batch(name):
    model = Model.named(name, Placement(False, "float32"))
    vectors, truncated = encode(model, pa.array(TEXTS))
    expected = reference(name, TEXTS)
    assert vectors == pytest.approx(expected, abs=1e-4)
    assert vectors @ vectors.T == pytest.approx(expected @ expected.T, abs=1e-4)
    assert np.flatnonzero(truncated).tolist() == [len(TEXTS) - 2]

    quantised = Model.named(str(model.folder), Placement(False, "int8"))
    together = encode(quantised, pa.array(TEXTS)).vectors
    assert np.array_equal(together, [encode(quantised, pa.array([text])).vectors[0] for text in TEXTS])
    assert cosines(together, vectors).min() > 0.9


@pytest.mark.short
def test_score_and_mine_with_labses_layers(work, tiny_labse, monkeypatch):
    gold, sources, targets = invented.comparable(20, 20, 0)
    model = f"--model {tiny_labse} --precision float32"
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", gold))
    work.run(f"score --scorer labse {model}")
    expected = cosines(*(reference(tiny_labse, side) for side in zip(*gold, strict=True)))
    assert expected.std() > 0.01
    assert work.rows("scores", "score") == pytest.approx(expected, abs=1e-4)

    monkeypatch.setattr(conversion, "_convert", None)  # It is in the cache now.
    invented.import_lexicon(work)
    work.write("en.txt", "\n".join(sources))
    work.write("de.txt", "\n".join(targets))
    work.run(f"mine --langs en-de --corpus mined --src en.txt --tgt de.txt --rescore labse --min-score 0.01 {model}")
    mined = work.rows("pairs", "src", "tgt", corpus="mined")
    expected = cosines(*(reference(tiny_labse, side) for side in zip(*mined, strict=True)))
    assert work.rows("scores", "score", corpus="mined", scorer="labse") == pytest.approx(expected, abs=1e-4)
    assert "skipped" in work.attempt(f"score --scorer labse {model}").err


def test_a_model_of_another_kind_is_refused(work):
    with pytest.raises(UserError, match="could not be converted"):
        conversion.converted(
            str(work.write("model/config.json", '{"model_type": "nothing"}').parent), "int8", "encoder"
        )
