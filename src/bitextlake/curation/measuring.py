"""The first step of `check`: measuring the pairs."""

from collections.abc import Iterator, Sequence
from functools import partial

from pyspark.sql import DataFrame

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import PAIR_KEY
from bitextlake.checks import measure
from bitextlake.checks.options import CheckOptions
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.tables import CHECKS, PAIRS, CheckFacts
from bitextlake.engine.rows import join_side
from bitextlake.engine.session import core_count
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.methods.lid.choice import identifier_named


class Measure(Step[CorpusKey, CheckFacts]):
    """Of a corpus that has changed, only the pairs whose measurements were not spared."""

    def __init__(self, corpora: Sequence[Corpus], options: CheckOptions) -> None:
        self._corpora, self._options = corpora, options
        self._identifier = identifier_named(options.lid_model)
        self.measured = 0
        """How many pairs it had to measure."""

    def plan(self, lake: LakeView) -> list[Target[CorpusKey, CheckFacts]]:
        return [
            Target(
                CHECKS,
                corpus.key,
                inputs=[PAIRS.at(corpus.key)],
                settings=[measure.VERSION, self._identifier.fingerprint_for(corpus.lang_pair)],
                rows=corpus.pairs,
            )
            for corpus in self._corpora
        ]

    def compute(self, due: list[Target[CorpusKey, CheckFacts]], inputs: Inputs) -> Iterator[Output]:
        keys, identifier = [target.key for target in due], self._identifier
        known = {code: identifier for key in keys for code in key.lang_pair.split("-") if identifier.knows(code)}
        identifier.ship()
        kernel, columns = partial(measure.check_rows, known), [*PAIR_KEY, "src", "tgt"]
        grown = {target.key for target in due if inputs.can_extend(target)}
        whole = inputs.pieces(PAIRS, [key for key in keys if key not in grown])
        new = [inputs.store_mapped(CHECKS, whole, columns, kernel)] if whole else []
        if grown:
            unmeasured = _unmeasured([corpus for corpus in self._corpora if corpus.key in grown], inputs)
            new.append(inputs.store(CHECKS, unmeasured.select(columns), kernel))
        self.measured = sum(rows.count for rows in new)
        output, flags = Output().add_rows(inputs.held(CHECKS, grown), *new), self._options.flags
        for target in due:
            output.add(target, CheckFacts(flags=flags, method=fingerprint(target.settings)))
        yield output


def _unmeasured(corpora: Sequence[Corpus], inputs: Inputs) -> DataFrame:
    numbering = Numbering(corpora)
    pairs, checks = (numbering.number(inputs.read(table, keys_of(corpora))) for table in (PAIRS, CHECKS))
    ids, count = inputs.checkpoint(pairs.select("id").join(checks.select("id"), "id", "anti"))
    return pairs.join(join_side(ids, count), "id", "semi").repartition(core_count(), "id")
