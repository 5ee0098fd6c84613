"""The two steps of `check`: measuring the pairs, and deciding on the measurements."""

from collections.abc import Iterator, Sequence
from functools import partial

from pyspark.sql import DataFrame

from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import PAIR_KEY
from bitextlake.checks import measure, rule
from bitextlake.checks.custom import TextRules
from bitextlake.checks.options import CheckOptions
from bitextlake.checks.transforms import count_failures, failures, profiles_of
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.tables import CHECKS, FAILURES, PAIRS, CheckFacts, FailureFacts
from bitextlake.engine.rows import join_side
from bitextlake.engine.session import core_count
from bitextlake.engine.users_sql import users_sql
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
        output, flags = Output().add_rows(inputs.held(CHECKS, grown), *new), self._options.as_flags(CheckOptions)
        for target in due:
            output.add(target, CheckFacts(flags=flags, method=fingerprint(target.settings)))
        yield output


def _unmeasured(corpora: Sequence[Corpus], inputs: Inputs) -> DataFrame:
    numbering = Numbering(corpora)
    pairs, checks = (numbering.number(inputs.read(table, keys_of(corpora))) for table in (PAIRS, CHECKS))
    ids, count = inputs.checkpoint(pairs.select("id").join(checks.select("id"), "id", "anti"))
    return pairs.join(join_side(ids, count), "id", "semi").repartition(core_count(), "id")


class Decide(Step[CorpusKey, FailureFacts]):
    """A corpus whose sides look swapped is refused, after the others have been decided on."""

    def __init__(self, corpora: Sequence[Corpus], options: CheckOptions) -> None:
        self._corpora, self._options = {corpus.key: corpus for corpus in corpora}, options
        self._text_rules = text_rules(options)
        self._names = [*options.built_in_rules, *options.rules, *self._text_rules.names]

    def plan(self, lake: LakeView) -> list[Target[CorpusKey, FailureFacts]]:
        settings = [rule.VERSION, self._names, self._options.limits, self._text_rules.fingerprint]
        return [
            Target(FAILURES, key, [CHECKS.at(key)], settings, corpus.pairs) for key, corpus in self._corpora.items()
        ]

    def compute(self, due: list[Target[CorpusKey, FailureFacts]], inputs: Inputs) -> Iterator[Output]:
        options, names = self._options, self._names
        profiles = profiles_of(inputs.read(CHECKS, [target.key for target in due]))
        swapped = {key for key, each in profiles.items() if "wrong_language" in names and each.swapped > each.in_order}
        if decided := {target.key: target for target in due if target.key not in swapped}:
            checks, pairs = inputs.read(CHECKS, decided), inputs.read(PAIRS, decided)
            with users_sql("A rule failed" if options.rules or options.plugins else None):
                rows = inputs.store(FAILURES, failures(checks, pairs, profiles, options, self._text_rules))
            counts = count_failures(rows.read(), names) if rows.count else {}
            none = {"failed": 0, "caught": dict.fromkeys(names, 0), "alone": dict.fromkeys(names, 0)}
            output, flags = Output().add_rows(rows), options.as_flags(CheckOptions)
            for key, target in decided.items():
                output.add(target, FailureFacts.model_validate({"flags": flags, **counts.get(key, none)}))
            yield output
        if swapped:
            key = CorpusKey(*min(swapped))
            raise UserError(_swapped(self._corpora[key], profiles[key].swapped))


def text_rules(options: CheckOptions) -> TextRules:
    rules = TextRules.read(options.block_list, options.plugins)
    if twice := set(rules.names) & set(options.rules):
        raise UserError(f"{twice.pop()} names both a SQL rule and a plug-in rule.")
    return rules


def _swapped(corpus: Corpus, count: int) -> str:
    declared = corpus.sources[0].settings.langs
    return (
        f"The sides of {corpus} look swapped: {count:,} of its {corpus.pairs:,} pairs have each language in the "
        f"other's place. It was read as {declared}. Ingest it again with --langs {'-'.join(declared.split('-')[::-1])} "
        "or, if its names or header are wrong, with --replace and the right sides or columns."
    )
