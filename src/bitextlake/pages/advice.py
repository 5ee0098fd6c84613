"""What `status` and the report tell users to do. What holds for many corpora is said once."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bitextlake.base.display import some_of
from bitextlake.corpus.corpora import Corpus, changed_inputs
from bitextlake.corpus.score_rules import score_rules
from bitextlake.corpus.scores import renewing_command, scores_of
from bitextlake.corpus.tables import CHECKS, PAIRS, VERDICTS
from bitextlake.corpus.unfinished import unfinished_message
from bitextlake.corpus.verdicts import outdated_commands, stats_of
from bitextlake.curation.overlap.tables import OVERLAP
from bitextlake.lake import LakeView

_WHO, _WHICH = "\0", "\1"


def together(lake: LakeView, sentences: Iterable[tuple[Corpus, str | None]]) -> Iterator[str]:
    """Makes one of those that differ only in the corpus that they name, or that a command in them is narrowed to."""
    alike = defaultdict(list)
    for corpus, sentence in sentences:
        if sentence:
            for name in {corpus.name, shlex.quote(corpus.name)}:
                for end in " `":
                    sentence = sentence.replace(f" --corpus {name}{end}", _WHICH + end)
            alike[corpus.lang_pair, sentence.replace(str(corpus), _WHO)].append(corpus.name)
    for (lang_pair, sentence), names in alike.items():
        are_all = 1 < len(names) == len(lake.all(PAIRS, lang_pair))
        option = "" if are_all else f" --corpus {shlex.quote(','.join(names))}"
        yield sentence.replace(_WHICH, option).replace(_WHO, f"{some_of(names)} ({lang_pair})")


def about_changed_inputs(corpora: Sequence[Corpus]) -> Iterator[str]:
    changed = defaultdict(list)
    for corpus in corpora:
        for file in changed_inputs(corpus):
            changed[corpus.made_by.title()].append((file.path, str(corpus)))
    for verb, files in changed.items():
        paths, names = zip(*files, strict=True)
        has, was, it = ("has", "it was", "it") if len(set(paths)) == 1 else ("have", "they were", "them")
        yield f"Stale: {some_of(paths)} {has} changed since {was} read into {some_of(names)}. {verb} {it} again."


def about_corpora(lake: LakeView, corpora: Sequence[Corpus]) -> Iterator[str]:
    trials = (corpus for corpus in corpora if corpus.is_trial)
    yield from together(lake, ((c, f"Trial: --limit cut {c} short. Ingest again without it.") for c in trials))
    unfinished = {corpus.key: unfinished_message(lake.state, corpus) for corpus in corpora}
    yield from (f"Unfinished: {text}" for text in together(lake, zip(corpora, unfinished.values(), strict=True)))

    corpora = [corpus for corpus in corpora if not unfinished[corpus.key]]
    findings = [(corpus, outdated_commands(lake, corpus)) for corpus in corpora]
    scores = [(corpus, each) for corpus in corpora for each in scores_of(lake, corpus).values() if each.stale]
    # `check` renews the scores of its rules, or else needs them. Others may be limited by it, or choose duplicates.
    rules = [
        (corpus, rule) for corpus, outdated in findings if "check" in outdated for rule in score_rules(lake, corpus)
    ]
    is_stored = {(*corpus.key, rule.scorer): rule.is_stored for corpus, rule in rules if rule.reasons or rule.is_named}
    renewals = [(corpus, is_stored.get(stale.key), renewing_command(lake, corpus, stale)) for corpus, stale in scores]
    commands: list[tuple[Corpus, str | None]] = [(corpus, text) for corpus, is_first, text in renewals if is_first]
    commands += [(corpus, outdated.get("check")) for corpus, outdated in findings]
    commands += [(corpus, text) for corpus, is_first, text in renewals if is_first is None]
    commands += [(corpus, outdated.get("dedup")) for corpus, outdated in findings]
    yield from together(lake, ((corpus, f"Stale: run `{command}`.") for corpus, command in commands if command))

    spared = [(c, "measurements") for c in corpora if (each := lake.get(CHECKS, c.key)) and each.record.spared]
    spared += [(corpus, f"{stale.key.scorer} scores") for corpus, stale in scores if stale.record.spared]
    saying = "Kept: the {} of {}, as far as the text is the same. Only new text is left to do."
    yield from together(lake, ((corpus, saying.format(what, corpus)) for corpus, what in spared))

    unsettled = (corpus for corpus, outdated in findings if _lacks_verdicts(lake, corpus, bool(outdated)))
    yield from together(lake, ((c, f"Stale: a run on {c} did not finish. Run it again.") for c in unsettled))
    lang_pairs = {corpus.lang_pair for corpus in corpora}
    if stale := [each.key.lang_pair for each in lake.all(OVERLAP) if each.stale and each.key.lang_pair in lang_pairs]:
        yield (
            "Stale: run `bitextlake overlap`." if stale[1:] else f"Stale: run `bitextlake overlap --langs {stale[0]}`."
        )


def _lacks_verdicts(lake: LakeView, corpus: Corpus, has_stale_findings: bool) -> bool:
    """Every command renews them as it ends. With stale findings, a corpus has only its sizes."""
    stats = stats_of(lake, corpus)
    return not stats or not (has_stale_findings or (stats.kept is not None and lake.current(VERDICTS, corpus.key)))
