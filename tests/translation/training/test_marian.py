import shutil

import pytest

from bitextlake.base.languages import Direction
from bitextlake.engine import folders
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.translation.training import marian
from bitextlake.translation.training.marian import History, Trainer
from bitextlake.translation.training.options import TrainerOptions
from bitextlake.translation.training.recipe import Recipe
from bitextlake.translation.training.vocabulary import learn_vocabulary
from tests.translation.training import toy


def recipe(**options):
    return Recipe.of(TrainerOptions(dev="dev", **options), 0, "safe")


def test_the_paper_preset():
    paper = recipe()
    assert (paper.pieces, paper.epochs, paper.patience, paper.updates) == (32_000, 21, 3, 0)
    command = " ".join(paper.arguments([2, 5], 1)) + " "
    for option in (
        *("enc-depth 6", "dec-depth 6", "transformer-heads 8", "dim-emb 512", "transformer-dim-ffn 2048"),
        *("max-length 200", "max-length-crop true", "learn-rate 0.0003", "lr-warmup 16000", "label-smoothing 0.1"),
        *("devices 2 5", "mini-batch-fit true", "workspace -4000"),
    ):
        assert f"--{option} " in command
    assert not {"--devices", "--mini-batch-fit"} & set(paper.arguments([], 1))


@pytest.mark.parametrize(
    ("bleu", "finished", "best"),
    [([5, 9, 8, 8], False, 2), ([5, 9, 8, 8, 7], True, 2), ([0, 0, 0, 0], False, 4), (list(range(21)), True, 21)],
)
def test_early_stopping(bleu, finished, best):
    history = History(bleu=bleu)
    assert (history.is_finished(recipe()), history.best_epoch) == (finished, best)


def test_a_large_alphabet_fits_the_vocabulary_and_punctuation_survives(work):
    from sentencepiece import SentencePieceProcessor

    rows = [("a b c", "".join(chr(0x4E00 + (at * 7 + n) % 900) for n in range(9)) + "，") for at in range(500)]
    learn_vocabulary(work.write("train.tsv", rows), 500, 400, work.folder / "v.spm")
    model = SentencePieceProcessor(str(work.folder / "v.spm"))
    assert model.decode(model.encode("一丁，🙂！")) == "一丁，🙂！"


def test_stopping_in_mid_epoch_changes_nothing(work, monkeypatch):
    """One run goes straight through. The other's state is packed and moved after every leg."""
    import pyarrow as pa

    monkeypatch.setattr(marian, "LEG_UPDATES", 25)
    settings = recipe(preset="tiny", epochs=1, pieces=400, marian=[*toy.MARIAN, "transformer-dropout=0.1"])
    sources, references = zip(*toy.pairs(10, 1), strict=True)
    trainer = Trainer(settings, Direction("en", "de"), 1000, (sources, [[text] for text in references]), 1, None)
    straight, stopped = (work.write(f"{name}/train.tsv", toy.pairs(1000, 0)).parent for name in "ab")
    trainer.advance(straight, [], 1e9)
    trainer.advance(stopped, [], 0)
    assert not (stopped / "state/best").exists()
    rows = list(map(pa.record_batch, folders.pack(stopped / "state")))
    shutil.rmtree(stopped / "state")
    folders.unpack(rows, LocalLocation(str(stopped / "state")))
    trainer.advance(stopped, [], 1e9)
    assert (straight / "state/best/model.bin").read_bytes() == (stopped / "state/best/model.bin").read_bytes()
