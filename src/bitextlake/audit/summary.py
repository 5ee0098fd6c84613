"""An audit's stored results as tables, for the terminal and the report."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from bitextlake.audit.agreement import agreement
from bitextlake.audit.audits import Audit
from bitextlake.audit.estimates import Estimate, average, difference
from bitextlake.audit.thresholds import lowest_meeting
from bitextlake.base.display import Grid
from bitextlake.lake.state import State

Row = dict[str, Any]

_POPULATIONS = {"released": "all pairs, as released", "kept": "the kept pairs", "test": "the test set's translations"}


def _percent(found: Estimate, sign: str = "") -> str:
    return "{1:{0}.1f}% [{2:{0}.1f}, {3:{0}.1f}]".format(sign, *(100 * value for value in found))


def _estimate(row: Row, column: str = "share") -> Estimate:
    return Estimate(row[column], row["ci_low"], row["ci_high"])


class AuditTables:
    """Of the language pairs whose results are current."""

    def __init__(self, state: State, audits: Sequence[Audit]) -> None:
        self._audits, self._scheme, self.name = (
            {audit.lang_pair: audit for audit in audits},
            audits[0].scheme,
            audits[0].name,
        )
        self._state = state
        held = {
            table: [m for a in audits if (m := state.get(table, a.made.key)) and not m.stale]
            for table in ("audit_results", "audit_agreement", "audit_thresholds", "audit_remarks")
        }
        rows = {t: [row | {"langs": m.key[0]} for m in found for row in m.details["rows"]] for t, found in held.items()}
        self.precision = next((made.details["precision"] for made in held["audit_results"]), 0.0)
        self.shares: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
        for row in rows["audit_results"]:
            self.shares[row["langs"], row["corpus"]][row["label"]] = row
        self._agreements, self._remark_counts = rows["audit_agreement"], rows["audit_remarks"]
        self.curves: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in rows["audit_thresholds"]:
            self.curves[row["langs"], row["corpus"], row["scorer"] + " (predicted)" * row["predicted"]].append(row)

    def grids(self) -> list[Grid]:
        makers = (self.verdicts, self._counts, self._averages, self._differences, self._agreement, self._confusion)
        return [grid for grid in (make() for make in (*makers, self._recommendations, self._remarks)) if grid.rows]

    def verdicts(self) -> Grid:
        """With CCEval's scheme, this is its Table 1."""
        rows: list[list[object]] = []
        populations = dict.fromkeys(_POPULATIONS[audit.details["population"]] for audit in self._audits.values())
        notes = [
            f"Good is {' or '.join(self._scheme.good)}. Shares are of {' or '.join(populations)}, with 95% intervals."
        ]
        for (langs, corpus), found in self.shares.items():
            good, about = found["good"], self._audits[langs].details
            pairs = "{:,} [{:,}, {:,}]".format(*(round(good["population"] * value) for value in _estimate(good)))
            rows.append(
                [about["direction"], corpus, good["labelled"], _percent(_estimate(good)), good["population"], pairs]
            )
            if (origin := about.get("drawn_from", {}).get(corpus)) and self._state.fingerprint_of(origin[0]) != origin[
                1
            ]:
                notes.append(f"{corpus} ({langs}) has changed since it was sampled. The figures are for it as it was.")
            if good["population"] < sum(about["corpora"][corpus]["sizes"].values()):
                notes.append(f"Some strata of {corpus} ({langs}) have no label yet, and are not counted.")
        return Grid(
            f"{self.name}: good pairs", ["languages", "corpus", "labelled", "good", "of", "good pairs"], rows, notes
        )

    def _counts(self) -> Grid:
        """The paper's Table 4."""
        labels = [*self._scheme.labels, *self._scheme.flag_labels]
        rows: list[list[object]] = [
            [*key, *(found[label]["count"] for label in labels)] for key, found in self.shares.items()
        ]
        is_stratified = any(
            len(c["sizes"]) > 1 for audit in self._audits.values() for c in audit.details["corpora"].values()
        )
        notes = [
            ", ".join(
                f"{answer.label} {answer.title.lower()}" for answer in (*self._scheme.answers, *self._scheme.flags)
            )
            + "."
        ]
        if self._scheme.flags:
            notes.append("A flag counts the labelled pairs on which any annotator set it.")
        notes += ["The sample is stratified, so these counts are not in proportion to the corpus."] * is_stratified
        return Grid("Labels", ["languages", "corpus", *labels], rows, notes)

    def _remarks(self) -> Grid:
        flags = self._scheme.flag_labels
        rows: list[list[object]] = [
            [
                *(row[name] for name in ("langs", "corpus", "annotator")),
                *(row["flags"].get(flag, 0) for flag in flags),
                *(row[name] for name in ("comments", "unanswered")),
            ]
            for row in self._remark_counts
        ]
        notes = ["Unanswered: pairs that the annotator flagged or commented on, and gave no label."]
        headers = ["languages", "corpus", "annotator", *flags, "comments", "unanswered"]
        return Grid("Flags and comments of each annotator", headers, rows, notes)

    def _averages(self) -> Grid:
        """The paper's Table 6."""
        labels, by_corpus = [*self._scheme.labels, *self._scheme.flag_labels], defaultdict[str, set[str]](set)
        for langs, corpus in self.shares:
            by_corpus[corpus].add(langs)
        every = {langs for langs, _ in self.shares}
        shared, rows = every.intersection(*by_corpus.values()), list[list[object]]()
        for title, scope in ([("Shared languages:", shared)] if shared and shared != every else []) + [
            ("All languages:", every)
        ]:
            rows.append([title, *[""] * (len(labels) + 2)])
            for corpus, own in by_corpus.items():
                found = [self.shares[langs, corpus] for langs in own & scope]
                means = [100 * fmean(each[label]["share"] for each in found) for label in labels]
                rows.append(
                    [corpus, len(found), *means, _percent(average([_estimate(each["good"]) for each in found]))]
                )
        return Grid(
            "Percent of pairs, averaged over languages", ["", "languages", *labels, "good"], rows if every else [], []
        )

    def _differences(self) -> Grid:
        rows: list[list[object]] = []
        for one, other in (pair for pair in combinations(self.shares, 2) if pair[0][0] == pair[1][0]):
            one, other = sorted((one, other), key=lambda key: -self.shares[key]["good"]["share"])
            found = difference(*(_estimate(self.shares[key]["good"]) for key in (one, other)))
            rows.append([one[0], one[1], other[1], _percent(found, "+"), "yes" if found.low > 0 else "not shown"])
        notes = ["Each comparison is at the 5% level by itself."]
        return Grid(
            "Do the corpora differ?", ["languages", "corpus", "against", "more good pairs", "differ"], rows, notes
        )

    def _pooled(self) -> Any:
        return sum(np.array(row["confusion"]) for row in self._agreements)

    def _agreement(self) -> Grid:
        """The paper's Table 5."""
        named = [(row["langs"], f"{row['first']}, {row['second']}", row) for row in self._agreements]
        named += [("all", "", agreement(self._pooled(), self._scheme))] if len(named) > 1 else []
        rows: list[list[object]] = []
        for langs, who, row in named:
            kappa = None if row["kappa"] is None else "{kappa:.4f} [{kappa_low:.2f}, {kappa_high:.2f}]".format(**row)
            good = None if row["good_kappa"] is None else f"{row['good_kappa']:.4f}"
            rows.append([langs, who, row["items"], f"{row['agreement']:.2%}", kappa, good])
        return Grid(
            "Agreement", ["languages", "annotators", "items", "same label", "kappa", "kappa, good or not"], rows, []
        )

    def _confusion(self) -> Grid:
        counts = self._pooled().tolist() if self._agreements else []
        rows = [[label, *row] for label, row in zip(self._scheme.labels, counts, strict=False)]
        return Grid(
            "Confusion",
            ["", *self._scheme.labels],
            rows,
            ["Rows are the first annotator's labels, and columns the second's."],
        )

    def _recommendations(self) -> Grid:
        rows: list[list[object]] = []
        for key, curve in self.curves.items():
            found, sure = (lowest_meeting(curve, self.precision, column) for column in ("precision", "ci_low"))
            cells = (
                [f"{found['threshold']:g}", _percent(_estimate(found, "precision")), found["pairs"]]
                if found
                else ["none", None, None]
            )
            rows.append([*key, *cells, f"{sure['threshold']:g}" if sure else "none"])
        headers = ["languages", "corpus", "scorer", "threshold", "precision", "pairs", "with confidence"]
        notes = [
            "With confidence: the lowest at which the whole interval meets it. Apply one with `export --min-score`."
        ]
        return Grid(f"The lowest thresholds for {100 * self.precision:g}% good pairs", headers, rows, notes)

    def curve(self, key: tuple[str, str, str]) -> Grid:
        rows: list[list[object]] = [
            [f"{row['threshold']:g}", row["labelled"], _percent(_estimate(row, "precision")), row["pairs"]]
            for row in self.curves[key]
        ]
        return Grid(f"{key[1]} ({key[0]}) by {key[2]}", ["at least", "labelled", "precision", "pairs"], rows, [])
