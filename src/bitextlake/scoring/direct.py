"""The path of a fast scorer: tasks read the files of `pairs` and write those of `scores`. The engine moves no row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from bitextlake.base.keys import Key, ScoresKey
from bitextlake.base.progress import working
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.tables import SCORES
from bitextlake.engine.batches import Columns
from bitextlake.engine.pieces import Piece
from bitextlake.engine.saved import save_mapped
from bitextlake.engine.session import task_progress
from bitextlake.engine.storage.location import Location
from bitextlake.lake import Inputs, Rows
from bitextlake.lake.resume import Rounds
from bitextlake.lake.state import DataFile
from bitextlake.scoring.rows import SCORED_COLUMNS, SCORED_DDL, TEXT_COLUMNS, scoring_kernel
from bitextlake.scoring.shipped import ShippedScorer


def unscored_files(pairs: Rows, staying: Rows) -> dict[Key, list[DataFile]]:
    """By corpus, the files that hold just its pairs without a score. A corpus that has no such files is left out.

    It has them if it has no score, or if all its scores are of the pairs before an appended input.
    """
    scores, files = _by_corpus(staying.files), {}
    for key, held in _by_corpus(pairs.files).items():
        last = max((file.range_of("pair_id")[1] for file in scores[key]), default=-np.inf)
        later = [file for file in held if not scores[key] or file.range_of("pair_id")[0] > last]
        if _count(later) + _count(scores[key]) == _count(held):
            files[key] = sorted(later, key=lambda file: (file.range_of("pair_id"), file.path))
    return files


def score_files(
    inputs: Inputs, pairs: Rows, corpora: Sequence[Corpus], scorers: Sequence[ShippedScorer], name: str, rounds: Rounds
) -> Rows:
    """Scores those files of the corpora, each of which has its scorer.

    One corpus that is more than a round's work is done in rounds of whole files, which a later run resumes.
    """
    kernel, least = scoring_kernel(scorers, keys_of(corpora), name), scorers[0].first_round()
    if len(corpora) > 1 or pairs.count <= least:
        with working(f"{pairs.count:,} pairs", task_progress):
            return inputs.store_mapped(SCORES, pairs.pieces(), TEXT_COLUMNS, kernel)

    counts = np.maximum([file.rows for file in pairs.files], 1)
    before, pieces = np.cumsum(counts) - counts, pairs.pieces()

    def save(start: int, end: int, folder: Location) -> None:
        first, last = np.searchsorted(before, [start, end])
        save_mapped(pieces[first:last], TEXT_COLUMNS, kernel, SCORED_DDL, folder)

    saved = rounds.run_saving(int(counts.sum()), "pairs", least, save)
    return _stored(inputs, ScoresKey(*corpora[0].key, name), saved)


def _stored(inputs: Inputs, key: ScoresKey, saved: Sequence[Piece]) -> Rows:
    def with_key(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for batch in batches:
            columns = {name: pa.repeat(value, len(batch)) for name, value in key._asdict().items()}
            yield columns | {name: batch[name] for name in SCORED_COLUMNS}

    return inputs.store_mapped(SCORES, saved, SCORED_COLUMNS, with_key)


def _by_corpus(files: Iterable[DataFile]) -> defaultdict[Key, list[DataFile]]:
    groups = defaultdict[Key, list[DataFile]](list)
    for file in files:
        lang_pair, corpus, *_ = file.key
        groups[lang_pair, corpus].append(file)
    return groups


def _count(files: Iterable[DataFile]) -> int:
    return sum(file.rows for file in files)
