import pyarrow as pa
import pytest

from bitextlake.methods.lexacc.lexicon import Side
from bitextlake.methods.lexacc.measure import weighted
from bitextlake.methods.lexacc.original import OriginalLexacc, spelling
from tests.invented import table

ENTRIES = [("old", "alte", 0.6, 0.7), ("man", "mann", 0.9, 0.9), ("buys", "kauft", 0.5, 0.8), ("the", "der", 0.4, 0.6)]
EN, DE = "The old man buys fresh tomatoes.", "Der alte Mann kauft frische Tomaten."


@pytest.fixture(scope="module")
def original():
    forward, backward = table((a, b, p) for a, b, p, _ in ENTRIES), table((b, a, p) for a, b, _, p in ENTRIES)
    weights = [[0.308965, 0.022299, 0.304831, 0.167502, 0.196403], [0.351243, 0.023133, 0.280910, 0.159339, 0.185374]]
    return OriginalLexacc(
        (Side("en", forward, ["the"], [], [], weights[0]), Side("de", backward, ["der", "."], [], [], weights[1]))
    )


def test_a_pair_worked_out_by_hand(original):
    features = original.features(pa.array([EN]), pa.array([DE]))
    assert features.ravel() == pytest.approx([0.52, 1, 0.952574, 1, 1, 0.6, 0.5, 0.952574, 1, 1], abs=1e-6)
    assert weighted(features, original.weights) == pytest.approx([0.835926], abs=1e-6)


def test_a_number_on_one_side_zeroes_one_direction_and_a_long_side_both(original):
    found = original.features(pa.array([EN, EN]), pa.array([f"{DE} 7", f"{DE} {DE}"]))
    assert found.any(axis=2).tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        ("en", "Philipp", "filip"),
        ("en", "Christmas2000", "cristmas200"),
        ("ro", "Ştiinţă", "stiinta"),
        ("hr", "Đakovo", "dakovo"),
        ("el", "Μπουθάγγελος", "bouthangeloς"),
        ("de", "Größe", "größe"),
    ],
)
def test_spelling(language, word, expected):
    assert spelling(word, language) == expected


def test_the_programs_own_scores_and_features(work, data):
    folder = data / "lexacc-original"
    work.run("ingest --langs de-en --corpus reference --src-col de --tgt-col en", folder / "reference-scores.tsv")
    work.run("lexicon --langs de-en --dic", folder / "dict", "--res", folder / "res")
    work.run("score --scorer lexacc --original")
    rows = [line.split("\t") for line in (folder / "reference-scores.tsv").read_text().splitlines()[1:]]
    found = [[score, *features] for score, features in work.rows("scores", "score", "features")]
    assert len(found) == 300
    for ours, row in zip(found, rows, strict=True):
        assert ours == pytest.approx(list(map(float, [row[5], *row[7:12], *row[13:18]])), abs=1e-5)
