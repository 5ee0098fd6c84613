"""From lines read to pairs kept."""

from typing import Any

from bitextlake.corpus.corpora import Corpus
from bitextlake.curation.summary import funnel
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject

_COLOURS = {"set aside": plots.GREY, "failed checks": plots.ORANGE}


def _plot(counts: list[tuple[str, int]]) -> str:
    first, *losses, last = [(label, count) for label, count in counts if not label.startswith("-")]
    bars, left = [(first[0], 0, first[1], plots.BLUE)], first[1]
    for label, count in losses:
        left -= count
        bars.append((label, left, count, _COLOURS.get(label, plots.PURPLE)))
    return plots.floating_bars([*bars, (last[0], 0, last[1], plots.BLUE)])


def _counts(subject: Subject, corpus: Corpus) -> list[tuple[str, int]]:
    """Pairs are called kept only once both the checks and deduplication could have dropped them."""
    *steps, (label, left) = funnel(subject.lake, corpus)
    return [*steps, (subject.steps_not_run(corpus.key) or label, left)]


def gather(subject: Subject) -> dict[str, Any]:
    funnels = [(corpus, _counts(subject, corpus)) for corpus in subject.detailed]
    return {"funnels": [(corpus, counts, _plot(counts)) for corpus, counts in funnels]}


SECTION = Section("From lines to kept pairs", 10, gather)
