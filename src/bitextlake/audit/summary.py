"""An audit's stored results as tables, for the terminal and the report."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, groupby
from statistics import fmean

import numpy as np

from bitextlake.audit.agreement import agreement
from bitextlake.audit.audits import Audit
from bitextlake.audit.estimates import Estimate, average, difference
from bitextlake.audit.tables import (
    AUDIT_AGREEMENT,
    AUDIT_REMARKS,
    AUDIT_RESULTS,
    AUDIT_THRESHOLDS,
    AuditFacts,
    AuditKey,
    ResultFacts,
    Row,
    Share,
    Threshold,
)
from bitextlake.audit.thresholds import lowest_meeting
from bitextlake.base.display import Grid
from bitextlake.base.keys import CorpusKey, ScoresKey
from bitextlake.lake import LakeView, Table

_POPULATIONS = {"released": "all pairs, as released", "kept": "the kept pairs", "test": "the test set's translations"}


def _population(facts: AuditFacts) -> str:
    return _POPULATIONS[facts.population] + (f" and those below the {facts.despite} threshold" if facts.despite else "")


def _percent(share: Estimate, sign: str = "") -> str:
    return "{1:{0}.1f}% [{2:{0}.1f}, {3:{0}.1f}]".format(sign, *(100 * value for value in share))


def _precision(row: Threshold) -> str:
    return _percent(Estimate(row.precision, row.ci_low, row.ci_high))


class AuditTables:
    """Of the language pairs whose results are current."""

    def __init__(self, lake: LakeView, audits: Sequence[Audit]) -> None:
        self._lake, self._facts = lake, {audit.lang_pair: audit.facts for audit in audits}
        self._scheme, self.name, self._audits = audits[0].scheme, audits[0].name, audits
        self._labels = [*self._scheme.labels, *self._scheme.flag_labels]
        self._shares: dict[CorpusKey, dict[str, Share]] = defaultdict(dict)
        for langs, share in self._rows(AUDIT_RESULTS):
            self._shares[CorpusKey(langs, share.corpus)][share.label] = share
        rows = {key: shares["good"] for key, shares in self._shares.items()}
        self.good = {key: Estimate(row.share, row.ci_low, row.ci_high) for key, row in rows.items()}
        self.curves: dict[ScoresKey, list[Threshold]] = defaultdict(list)
        for langs, row in self._rows(AUDIT_THRESHOLDS):
            scorer = f"{row.scorer} (predicted)" if row.predicted else row.scorer
            self.curves[ScoresKey(langs, row.corpus, scorer)].append(row)
        self._agreements = self._rows(AUDIT_AGREEMENT)
        self._confusion_table = np.sum([row.confusion for _, row in self._agreements], axis=0)

    def _rows(self, table: Table[AuditKey, ResultFacts[Row]]) -> list[tuple[str, Row]]:
        """Each with its language pair."""
        current = filter(None, (self._lake.current(table, audit.key) for audit in self._audits))
        return [(results.key.lang_pair, row) for results in current for row in results.facts.rows]

    def grids(self) -> list[Grid]:
        makers = (self._verdicts, self._counts, self._averages, self._differences, self._agreement, self._confusion)
        return [grid for grid in (make() for make in (*makers, self._recommendations, self._remarks)) if grid.rows]

    def _verdicts(self) -> Grid:
        """With CCEval's scheme, this is its Table 1."""
        rows: list[list[object]] = []
        populations = " or ".join(dict.fromkeys(map(_population, self._facts.values())))
        notes = [f"Good is {' or '.join(self._scheme.good)}. Shares are of {populations}, with 95% intervals."]
        for key, good in self.good.items():
            (langs, corpus), row, facts = key, self._shares[key]["good"], self._facts[key.lang_pair]
            pairs = "{:,} [{:,}, {:,}]".format(*(round(row.population * value) for value in good))
            rows.append([facts.direction, corpus, row.labelled, _percent(good), row.population, pairs])
            source, version = facts.drawn_from.get(corpus, (None, None))
            if source and self._lake.fingerprint_of(source) != version:
                notes.append(f"{corpus} ({langs}) has changed since it was sampled. The figures are for it as it was.")
            if row.population < sum(facts.corpora[corpus].sizes.values()):
                notes.append(f"Some strata of {corpus} ({langs}) have no label yet, and are not counted.")
        headers = ["languages", "corpus", "labelled", "good", "of", "good pairs"]
        return Grid(f"{self.name}: good pairs", headers, rows, notes)

    def _counts(self) -> Grid:
        """The paper's Table 4."""
        rows = [[*key, *(shares[label].count for label in self._labels)] for key, shares in self._shares.items()]
        answers = (*self._scheme.answers, *self._scheme.flags)
        notes = [", ".join(f"{answer.label} {answer.title.lower()}" for answer in answers) + "."]
        if self._scheme.flags:
            notes.append("A flag counts the labelled pairs on which any annotator set it.")
        if any(len(corpus.sizes) > 1 for facts in self._facts.values() for corpus in facts.corpora.values()):
            notes.append("The sample is stratified, so these counts are not in proportion to the corpus.")
        return Grid("Labels", ["languages", "corpus", *self._labels], rows, notes)

    def _remarks(self) -> Grid:
        flags = self._scheme.flag_labels
        rows = [
            [langs, row.corpus, row.annotator, *(row.flags.get(f, 0) for f in flags), row.comments, row.unanswered]
            for langs, row in self._rows(AUDIT_REMARKS)
        ]
        notes = ["Unanswered: pairs that the annotator flagged or commented on, and gave no label."]
        headers = ["languages", "corpus", "annotator", *flags, "comments", "unanswered"]
        return Grid("Flags and comments of each annotator", headers, rows, notes)

    def _averages(self) -> Grid:
        """The paper's Table 6."""
        by_corpus, rows = defaultdict[str, set[str]](set), list[list[object]]()
        for langs, corpus in self._shares:
            by_corpus[corpus].add(langs)
        every = {key.lang_pair for key in self._shares}
        shared = every.intersection(*by_corpus.values())
        for title, scope in {"Shared languages:": None if shared == every else shared, "All languages:": every}.items():
            if scope:
                rows.append([title, *[""] * (len(self._labels) + 2)])
                for corpus, own in by_corpus.items():
                    keys = [CorpusKey(langs, corpus) for langs in own & scope]
                    means = [100 * fmean(self._shares[key][label].share for key in keys) for label in self._labels]
                    rows.append([corpus, len(keys), *means, _percent(average([self.good[key] for key in keys]))])
        return Grid("Percent of pairs, averaged over languages", ["", "languages", *self._labels, "good"], rows, [])

    def _differences(self) -> Grid:
        rows: list[list[object]] = []
        for langs, keys in groupby(self.good, lambda key: key.lang_pair):
            for both in combinations(keys, 2):
                better, worse = sorted(both, key=lambda key: -self.good[key].share)
                gap = difference(self.good[better], self.good[worse])
                rows.append(
                    [langs, better.corpus, worse.corpus, _percent(gap, "+"), "yes" if gap.low > 0 else "not shown"]
                )
        headers = ["languages", "corpus", "against", "more good pairs", "differ"]
        return Grid("Do the corpora differ?", headers, rows, ["Each comparison is at the 5% level by itself."])

    def _agreement(self) -> Grid:
        """The paper's Table 5."""
        named = [(langs, f"{row.first}, {row.second}", row) for langs, row in self._agreements]
        if len(named) > 1:
            named.append(("all", "", agreement(self._confusion_table, self._scheme)))
        rows: list[list[object]] = []
        for langs, who, row in named:
            kappa = None if row.kappa is None else f"{row.kappa:.4f} [{row.kappa_low:.2f}, {row.kappa_high:.2f}]"
            good = None if row.good_kappa is None else f"{row.good_kappa:.4f}"
            rows.append([langs, who, row.items, f"{row.agreement:.2%}", kappa, good])
        headers = ["languages", "annotators", "items", "same label", "kappa", "kappa, good or not"]
        return Grid("Agreement", headers, rows, [])

    def _confusion(self) -> Grid:
        labels, counts = self._scheme.labels, self._confusion_table.tolist() if self._agreements else []
        rows = [[label, *row] for label, row in zip(labels, counts, strict=False)]
        notes = ["Rows are the first annotator's labels, and columns the second's."]
        return Grid("Confusion", ["", *labels], rows, notes)

    def _recommendations(self) -> Grid:
        current = filter(None, (self._lake.current(AUDIT_RESULTS, audit.key) for audit in self._audits))
        rows, precision = list[list[object]](), next((results.facts.precision for results in current), 0.0)
        for key, curve in self.curves.items():
            lowest, sure = lowest_meeting(curve, precision), lowest_meeting(curve, precision, is_sure=True)
            cells = [f"{lowest.threshold:g}", _precision(lowest), lowest.pairs] if lowest else ["none", None, None]
            rows.append([*key, *cells, f"{sure.threshold:g}" if sure else "none"])
        headers = ["languages", "corpus", "scorer", "threshold", "precision", "pairs", "with confidence"]
        note = (
            "With confidence: the lowest at which the whole interval meets it. "
            "Apply one with the options --scorer and --min-score of `check` or `export`."
        )
        return Grid(f"The lowest thresholds for {100 * precision:g}% good pairs", headers, rows, [note])

    def curve(self, key: ScoresKey) -> Grid:
        rows = [[f"{row.threshold:g}", row.labelled, _precision(row), row.pairs] for row in self.curves[key]]
        title = f"{key.corpus} ({key.lang_pair}) by {key.scorer}"
        return Grid(title, ["at least", "labelled", "precision", "pairs"], rows, [])
