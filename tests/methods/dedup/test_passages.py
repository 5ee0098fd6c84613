import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from bitextlake.methods.dedup.matches import KINDS
from bitextlake.methods.dedup.passages import PassageIndex
from tests import reference

SHORTEST, PASSAGE = 4, 9
keys = st.text("abя语한", max_size=14)


@settings(max_examples=400)
@given(st.lists(keys, max_size=5), st.lists(keys, min_size=1, max_size=5), st.data())
def test_the_kernel_agrees_with_its_twin(lines, others, data):
    running = "".join(lines)
    cuts = st.integers(0, len(running))
    pieces = [running[data.draw(cuts) : data.draw(cuts)] for _ in range(4)]
    texts = [*others, *pieces, *(others[0] + piece + others[-1] for piece in (*pieces, *lines))]
    held = pa.array(lines, pa.string())
    found = PassageIndex.of(held, held, np.arange(len(lines)), SHORTEST, PASSAGE).find(pa.array(texts))
    for row, text in enumerate(texts):
        kinds = {KINDS[kind] for kind in found.kind[found.row == row]}
        assert kinds == reference.shared_text_kinds(text, lines, lines, SHORTEST, PASSAGE)
    contains = found.kind == KINDS.index("contains")
    for row, line in zip(found.row[contains], found.line[contains], strict=True):
        assert reference.letters(lines[line]) in reference.letters(texts[row])
