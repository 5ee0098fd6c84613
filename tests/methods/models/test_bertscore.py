import numpy as np
import pytest

from bitextlake.methods.models.bertscore import bertscore
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.model import Model
from tests.samples import PAIRS

CANDIDATES = [PAIRS[0][0], "The bridge is shut.", PAIRS[1][1], "我今天去商店买东西", "very " * 600]
REFERENCES = [PAIRS[0][0], PAIRS[0][0], PAIRS[2][1], "我今天去市场买东西", "It is very long."]


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_it_matches_bert_score(tiny_labse, real):
    from bert_score import score

    name, layer = ("google-bert/bert-base-multilingual-cased", 9) if real else (str(tiny_labse), 1)
    model = Model.named(name, Placement(False, "float32"), f"bert:{layer}")
    ours = bertscore(model, [*CANDIDATES, ""], [*REFERENCES, "Text."])
    theirs = score(CANDIDATES, REFERENCES, model_type=name, num_layers=layer, batch_size=1)
    assert np.array(ours[:3])[:, :-1] == pytest.approx(np.array(theirs), abs=1e-5)
    assert ours.f1[-1] == 0
    assert ours.truncated.tolist() == [False] * 4 + [True, False]
