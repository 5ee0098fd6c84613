"""The last step of `check`: deciding which pairs fail which rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.base.keys import CorpusKey, Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.checks import rule
from bitextlake.checks.options import CheckOptions
from bitextlake.checks.rule import MISALIGNED, WRONG_SCRIPT
from bitextlake.checks.rule_set import RuleSet
from bitextlake.checks.transforms import (
    FailureCounts,
    FittingScripts,
    Profile,
    count_failures,
    failures,
    profiles_of,
    with_script_fits,
)
from bitextlake.checks.writing_systems import by_writing_system, fitting_scripts
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.null_columns import null_columns
from bitextlake.corpus.scores import PUBLISHER, score_inputs, with_score
from bitextlake.corpus.tables import CHECKS, FAILURES, PAIRS, SCORES, FailureFacts, ScoreRule
from bitextlake.corpus.verdicts import with_further_reasons
from bitextlake.curation.rule_notes import promise_of
from bitextlake.curation.site_lists import SiteLists
from bitextlake.curation.slips import LEAST_MISALIGNED, find_slips
from bitextlake.engine.rows import small_frame, union_of
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake import AnySlice, Inputs, LakeReader, LakeView, Output, Step, Target

_LEAST_SWAPPED = 0.01
"""Where the identifier can tell next to nothing, as in a list of terms, a few of its mistakes show no swap."""


class Decide(Step[CorpusKey, FailureFacts]):
    """A corpus whose sides look swapped is refused, after the others have been decided on."""

    def __init__(self, corpora: Sequence[Corpus], options: CheckOptions) -> None:
        self._corpora, self._options = {corpus.key: corpus for corpus in corpora}, options
        self._rules, self._profiles = RuleSet.of(options), dict[Key, Profile]()
        self._site_lists = SiteLists(self._rules.site_lists)
        self._profiled: dict[CorpusKey, str | None] = {}
        self.names = self._rules.names
        """Of the rules that need no score."""
        self.score_rules: Mapping[CorpusKey, list[ScoreRule]] = {}
        """Set once the scores are there."""

    def worth_scoring(self, lake: LakeReader) -> list[Corpus]:
        """The corpora that it will not refuse. Scoring the others could take hours."""
        self._find_profiles(lake, [key for key in self._corpora if not lake.current(FAILURES, key)])
        return [corpus for key, corpus in self._corpora.items() if not self._is_swapped(key)]

    def plan(self, lake: LakeView) -> list[Target[CorpusKey, FailureFacts]]:
        shared, targets = [rule.VERSION, self.names, self._options.limits, self._rules.text.fingerprint], []
        shared += self._site_lists.digests
        for key, corpus in self._corpora.items():
            rules = self._thresholds(key)
            scores = [name for each in rules for name in score_inputs(lake, [corpus], each.scorer)]
            settings = [*shared, *((each.reason, each.scorer, each.threshold) for each in rules)]
            settings += [[source.ordinal, source.src, source.tgt] for source in self._fitting_scripts(corpus)]
            targets.append(Target(FAILURES, key, [CHECKS.at(key), *scores], settings, corpus.pairs))
        return targets

    def compute(self, due: list[Target[CorpusKey, FailureFacts]], inputs: Inputs) -> Iterator[Output]:
        self._find_profiles(inputs, [target.key for target in due])
        if decided := {target.key: target for target in due if not self._is_swapped(target.key)}:
            sites, without_urls = self._site_lists.findings(inputs, list(decided))
            with users_sql("A rule failed" if self._options.rules or self._options.plugins else None):
                rows = inputs.store(FAILURES, self._failures(list(decided), inputs, sites))
            nulls = null_columns(inputs, list(decided), self._rules.sql)
            reasons = {key: [name for each in self._thresholds(key) for name in each.reasons] for key in decided}
            names = [*self.names, *sorted({name for own in reasons.values() for name in own} - set(self.names))]
            counts, output = count_failures(rows.read(), names) if rows.count else {}, Output().add_rows(rows)
            slips = find_slips(rows.read(), suspects) if (suspects := self._may_have_slipped(inputs, counts)) else {}
            for key, target in decided.items():
                failed, *by_rule = counts.get(key, (0, {}, {}))
                caught, alone = ({name: own.get(name, 0) for name in (*self.names, *reasons[key])} for own in by_rule)
                facts = {"failed": failed, "caught": caught, "alone": alone, "slip": slips.get(key)}
                facts |= {"scripts": self._scripts_in(key), "null_columns": nulls.get(key, {})}
                facts |= {"lacks_urls": key in without_urls, "replaced_rules": self._rules.replaced}
                output.add(target, FailureFacts(**facts, **self._description(key)))
            yield output
        if swapped := [target.key for target in due if target.key not in decided]:
            raise UserError(_swapped(self._corpora[min(swapped)], self._profiles[min(swapped)].swapped))

    def described_anew(self, lake: LakeView) -> list[AnySlice]:
        """Failures that were not due, but whose facts no longer say why, as when an idle rule has been skipped."""
        held = ((lake.one(FAILURES, key), self._description(key)) for key in self._corpora)
        return [each.with_facts(**now) for each, now in held if each.facts.score_rules != now["score_rules"]]

    def _description(self, key: CorpusKey) -> dict[str, Any]:
        return {"flags": self._options.flags, "score_rules": self.score_rules.get(key, [])}

    def _thresholds(self, key: CorpusKey) -> list[ScoreRule]:
        return [each for each in self.score_rules.get(key, []) if each.reasons]

    def _may_have_slipped(self, lake: LakeView, counts: Mapping[Key, FailureCounts]) -> list[Corpus]:
        """A threshold above the scorer's own fails whole runs of good pairs too, so it shows nothing."""
        suspects = []
        for key in (
            CorpusKey(*key) for key, own in counts.items() if own.caught.get(MISALIGNED, 0) >= LEAST_MISALIGNED
        ):
            for each in (each for each in self._thresholds(key) if each.reason == MISALIGNED):
                if (each.threshold or 0) <= (lake.one(SCORES, (*key, each.scorer)).facts.threshold or 0):
                    suspects.append(self._corpora[key])
        return suspects

    def _find_profiles(self, lake: LakeReader, keys: Sequence[CorpusKey]) -> None:
        """Another run may have measured a corpus anew while this one was scoring."""
        versions = {key: lake.fingerprint_of(CHECKS.at(key)) for key in keys}
        if missing := [key for key in keys if self._profiled.get(key) != versions[key]]:
            self._profiles |= profiles_of(lake.read(CHECKS, missing))
            self._profiled |= versions

    def _is_swapped(self, key: CorpusKey) -> bool:
        profile = self._profiles.get(key, Profile())
        least = max(profile.in_order, _LEAST_SWAPPED * self._corpora[key].pairs)
        return "wrong_language" in self._rules.built_in and profile.swapped > least

    def _fitting_scripts(self, corpus: Corpus) -> list[FittingScripts]:
        return [
            FittingScripts(
                *corpus.key,
                source.ordinal,
                *(fitting_scripts(code, promise_of(source, code)) for code in corpus.lang_pair.split("-")),
            )
            for source in (corpus.sources if WRONG_SCRIPT in self._rules.built_in else [])
        ]

    def _scripts_in(self, key: CorpusKey) -> dict[str, dict[str, int]]:
        sides = zip(key.lang_pair.split("-"), self._profiles[key].scripts, strict=True)
        return {code: by_writing_system(code, counts) for code, counts in sides}

    def _failures(self, keys: Sequence[CorpusKey], inputs: Inputs, sites: DataFrame | None) -> DataFrame:
        checks, pairs = inputs.read(CHECKS, keys), inputs.read(PAIRS, keys)
        if sources := [source for key in keys for source in self._fitting_scripts(self._corpora[key])]:
            checks = with_script_fits(checks, sources)
        rows = failures(checks, pairs, {key: self._profiles[key] for key in keys}, self._rules, sites)
        for reason in rule.SCORE_RULES:
            by_scorer = defaultdict[str, list[tuple[Corpus, ScoreRule]]](list)
            for key in keys:
                for each in (each for each in self._thresholds(key) if each.reason == reason):
                    by_scorer[each.scorer].append((self._corpora[key], each))
            if by_scorer:
                rows = with_further_reasons(rows, union_of(_below(inputs, alike) for alike in by_scorer.values()))
        return rows


def _below(inputs: Inputs, rules: Sequence[tuple[Corpus, ScoreRule]]) -> DataFrame:
    """The pairs that fail their corpus's rule, with `reasons`. The rules differ only in their thresholds."""
    corpora, (_, first) = [corpus for corpus, _ in rules], rules[0]
    if first.scorer == PUBLISHER or any(each.has_gaps for _, each in rules):
        scored = with_score(inputs, inputs.read(PAIRS, keys_of(corpora)), corpora, first.scorer, "score")
    else:
        scored = inputs.read(SCORES, [(*corpus.key, first.scorer) for corpus in corpora])
    limits = [corpus.key._asdict() | {"threshold": each.threshold} for corpus, each in rules]
    limited = F.broadcast(small_frame(limits, "lang_pair STRING, corpus STRING, threshold DOUBLE"))
    is_unscored = F.col("score").isNull()
    reasons = F.array(F.when(is_unscored, rule.UNSCORED).otherwise(first.reason))
    rows = limited.join(scored, ["lang_pair", "corpus"], "inner")
    return rows.where(is_unscored | (F.col("score") < F.col("threshold"))).select(*PAIR_KEY, reasons.alias("reasons"))


def _swapped(corpus: Corpus, count: int) -> str:
    declared = corpus.sources[0].settings.langs
    return (
        f"The sides of {corpus} look swapped: {count:,} of its {corpus.pairs:,} pairs have each language in the "
        f"other's place. It was read as {declared}. Ingest it again with --langs {'-'.join(declared.split('-')[::-1])} "
        "or, if its names or header are wrong, with --replace and the right sides or columns."
    )
