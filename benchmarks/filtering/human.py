"""Each filter against ParaCrawl's human labels."""

import gzip
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.filtering.corpora import LABELLED_LANGUAGES, Corpus, good_and_misaligned, labelled
from benchmarks.filtering.figures import Filtered, auc, percents, removed_at_loss
from benchmarks.filtering.peers import by_peers
from benchmarks.filtering.work import Work
from bitextlake.base.display import cell, table

LOSS_PERCENT = 5


def tables(work: Work, data: Path) -> list[str]:
    against_misaligned, against_rest, removals = defaultdict(list), defaultdict(list), defaultdict(list)
    for language in LABELLED_LANGUAGES:
        corpus, bicleaner = labelled(data, language)
        good, misaligned = good_and_misaligned(corpus.labels)
        ours, by_curate = _ours(work, corpus)
        removals["all the defaults of curate"].append([*percents(by_curate, misaligned, good), None])
        ours["lexacc"] = _lexacc(work, data, corpus)
        for name, each in {**ours, **by_peers(work, corpus), "Bicleaner": Filtered(bicleaner)}.items():
            against_misaligned[name].append(auc(each.scores, good, misaligned))
            against_rest[name].append(auc(each.scores, good, ~good))
            at_loss = removed_at_loss(each.scores, good, LOSS_PERCENT)
            removals[name].append([*percents(each.removed, misaligned, good), *percents(at_loss, misaligned)])
    return [
        _aucs("AUC, good against misaligned", against_misaligned),
        _aucs("AUC, good against the rest", against_rest),
        _removals(removals),
    ]


def _ours(work: Work, corpus: Corpus) -> tuple[dict[str, Filtered], np.ndarray]:
    """By scorer, and which pairs a plain `curate` does not keep."""
    with work.run(corpus.language) as run:
        if corpus.others:
            run.ingest("others", corpus.others)
        by_curate = run.curate("judged", corpus.pairs)
        return {name: run.score(name, "judged", len(corpus.pairs)) for name in ("alignment", "quality")}, by_curate


def _lexacc(work: Work, data: Path, corpus: Corpus) -> Filtered:
    """It gets NTREX in place of release 3, since the Icelandic pairs alone are too few for its lexicon."""
    names = ("src.eng", f"ref.{LABELLED_LANGUAGES[corpus.language]}")
    sides = [gzip.decompress((data / f"ntrex/newstest2019-{name}.txt.gz").read_bytes()).splitlines() for name in names]
    with work.run(corpus.language) as run:
        run.ingest("others", [(source.decode(), target.decode()) for source, target in zip(*sides, strict=True)])
        run.ingest("judged", corpus.pairs)
        run.command(f"lexicon --langs en-{corpus.language}")
        return run.score("lexacc", "judged", len(corpus.pairs))


def _aucs(title: str, by_filter: dict[str, list[float]]) -> str:
    rows = [[name, *(f"{value:.3f}" for value in (np.mean(aucs), *aucs))] for name, aucs in by_filter.items()]
    return table([title, "mean", *LABELLED_LANGUAGES], rows)


def _removals(by_filter: dict[str, list[list[float | None]]]) -> str:
    """The means, and then each language's first two figures."""
    rows = [
        [name, *map(_mean, zip(*figures, strict=True)), *(f"{cell(a)} / {cell(b)}" for a, b, _ in figures)]
        for name, figures in by_filter.items()
    ]
    return table(
        ["%", "misaligned removed", "good lost", f"removed at {LOSS_PERCENT}% lost", *LABELLED_LANGUAGES], rows
    )


def _mean(values: tuple[float | None, ...]) -> float | None:
    """Where a filter has no threshold, it removes nothing."""
    return None if set(values) == {None} else float(np.mean([value or 0 for value in values]))
