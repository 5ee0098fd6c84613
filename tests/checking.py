"""`check` without Spark: the same kernels and rules, on a pandas frame."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from bitextlake.checks.measure import measure
from bitextlake.checks.options import CheckOptions
from bitextlake.checks.transforms import BINS_PER_UNIT, usual_ratio
from bitextlake.methods.lid.choice import identifier_named
from bitextlake.text.lid.identifier import close_languages


def measured(pairs, lang_pair, model=None):
    identifier, codes = identifier_named(model), lang_pair.split("-")
    known = {code: identifier for code in codes if identifier.knows(code)}
    frame = pa.table(measure(*map(pa.array, zip(*pairs, strict=True)), lang_pair, known)).to_pandas()
    telling = frame.query(
        "src_language != 'wrong' and tgt_language != 'wrong' and copied < 1 and src_letters >= 10 <= tgt_letters"
    )
    bins = Counter(np.round(np.log(telling.tgt_length / telling.src_length) * BINS_PER_UNIT))
    return frame.assign(usual_ratio=usual_ratio(bins), close_languages=codes[1] in close_languages(codes[0]))


def failing(frame, **options):
    """A column for each rule that is on."""
    return pd.DataFrame({name: rule.fails(frame) for name, rule in CheckOptions(**options).built_in_rules.items()})


def reasons(src, tgt, lang_pair="en-de", model=None, **options):
    failed = failing(measured([(src, tgt)], lang_pair, model), **options).iloc[0]
    return list(failed.index[failed])
