"""The step that learns or imports a new version of a lexicon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame

from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.tables import DUPLICATES, FAILURES, PAIRS, SCORES
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.methods.lexicon.learning import completed, learn_lexicon, training_sample
from bitextlake.scoring.lexicons.imports import Resources
from bitextlake.scoring.lexicons.store import lexicon_rows, versions
from bitextlake.scoring.tables import LEXICONS, LexiconFacts, LexiconKey

VERSION = 1

_ROWS_PER_PAIR = 20
"""Aligning a pair takes as much room as so many rows."""


@dataclass
class NewLexicon(Step[LexiconKey, LexiconFacts]):
    """It is not due if the latest version, of all or of those with the label, was made in the same way."""

    keeps_results = True

    lang_pair: str
    corpora: Sequence[Corpus]
    resources: Resources | None
    label: str | None
    sample: int
    seed: int

    def plan(self, lake: LakeView) -> list[Target[LexiconKey, LexiconFacts]]:
        inputs = []
        for corpus in self.corpora:
            tables = (PAIRS, FAILURES, DUPLICATES) if _has_usable_duplicates(lake, corpus) else (PAIRS, FAILURES)
            inputs += [table.at(corpus.key) for table in tables]
        settings = (self.sample, self.seed) if self.corpora else ()
        digests = self.resources.digests() if self.resources else None
        known_by = fingerprint(VERSION, [(name, lake.fingerprint_of(name)) for name in inputs], settings, digests)
        if (alike := versions(lake, self.lang_pair, self.label)) and alike[-1].fingerprint == known_by:
            key = alike[-1].key
        else:
            latest = max((int(lexicon.key.version) for lexicon in versions(lake, self.lang_pair)), default=0)
            key = LexiconKey(self.lang_pair, str(latest + 1))
        return [Target(LEXICONS, key, inputs, rows=sum(corpus.pairs for corpus in self.corpora), fingerprint=known_by)]

    def compute(self, due: list[Target[LexiconKey, LexiconFacts]], inputs: Inputs) -> Iterator[Output]:
        [target], count, fit = due, 0, None
        if self.resources and not self.corpora:
            lexicon = self.resources.read() if self.resources.has_lists else completed(self.resources.read())
        else:
            imported = self.resources.read() if self.resources else None
            pairs, count = training_sample(self._kept_pairs(inputs), self.sample, self.seed, inputs.checkpoint)
            inputs.resize(count * _ROWS_PER_PAIR)
            languages = self.lang_pair.split("-")
            lexicon, fit = learn_lexicon(pairs, count, languages, self.seed, imported, inputs.checkpoint)
        facts = LexiconFacts(
            label=self.label,
            imported=bool(self.resources),
            corpora=[corpus.name for corpus in self.corpora],
            entries=sum(len(side.translations) for side in lexicon),
            pairs=count,
            auc=fit.auc if fit else None,
            threshold=fit.threshold if fit else None,
        )
        yield Output().add(target, facts).add_rows(inputs.store_batches(LEXICONS, lexicon_rows(target.key, lexicon)))

    def _kept_pairs(self, inputs: Inputs) -> DataFrame:
        numbering, keys = Numbering(self.corpora), keys_of(self.corpora)
        deduplicated = [corpus.key for corpus in self.corpora if _has_usable_duplicates(inputs, corpus)]
        pairs = numbering.number(inputs.read(PAIRS, keys))
        for dropped in (inputs.read(FAILURES, keys), inputs.read(DUPLICATES, deduplicated)):
            pairs = pairs.join(numbering.number(dropped).select("id"), "id", "anti")
        return pairs


def _has_usable_duplicates(lake: LakeView, corpus: Corpus) -> bool:
    """Duplicates that were chosen by a score are ignored, since that score may come from the lexicon."""
    duplicates = lake.current(DUPLICATES, corpus.key)
    return bool(duplicates and not any(name.startswith(SCORES.under()) for name in duplicates.inputs))
