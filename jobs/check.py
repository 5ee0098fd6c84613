"""`bitextlake check`"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import Scope
from bitextlake.base.progress import note
from bitextlake.checks import rules
from bitextlake.checks.options import CheckOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.base.keys import Key
    from bitextlake.checks.custom import TextRules
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.corpus.unfinished import CurationStep
    from bitextlake.lake.lake import Lake
    from bitextlake.text.lid.identifier import Identifier

_MEASURING = {"lid_model", "block_list", "plugins", "skip", "enable"}


class Check(CheckOptions, Scope, Job):
    """Measure every pair's languages, lengths and content, and apply the rules.

    Measurements are stored. Moving a threshold or changing the rules decides again
    without measuring again.
    """

    name = "check"
    reads = ("pairs",)
    writes = ("checks", "failures")

    def curation_steps(self, key: "Key") -> list["CurationStep"]:
        from bitextlake.app.position import curation_step

        return curation_step(self, key, "failures", flags=self.as_flags(CheckOptions))

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.corpus.corpora import all_corpora
        from bitextlake.methods.lid.choice import identifier_named, unknown_languages

        self._text_rules()
        identifier = identifier_named(self.lid_model)
        held = [corpus.lang_pair for corpus in all_corpora(lake) if corpus.name in self.corpus or not self.corpus]
        for code in unknown_languages(identifier, [self.lang_pair] if self.lang_pair else held):
            note(f"{identifier.name} does not know {code}, so no pair is dropped for that side's language.")

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import table
        from bitextlake.corpus.corpora import keys_of, select_corpora
        from bitextlake.methods.lid.choice import identifier_named

        lake = runner.lake
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        runner.touch(keys_of(corpora))
        measured = _measure(lake, corpora, identifier_named(self.lid_model), self.as_flags(CheckOptions))
        decided = self._decide(lake, corpora)

        parts, counts = [], {"measured": measured, "failed": 0}
        for corpus in corpora:
            found = lake.state.slices[corpus.slice_in("failures")].details
            rows = [
                (rule, count, 100 * count / corpus.pairs, found["alone"][rule])
                for rule, count in found["caught"].items()
            ]
            rows.append(("any rule", found["failed"], 100 * found["failed"] / corpus.pairs, None))
            parts.append(table([str(corpus), "caught", "%", "by this rule alone"], rows))
            counts["failed"] += found["failed"]
        return Outcome("\n\n".join(parts), counts, skipped=not decided)

    def _text_rules(self) -> "TextRules":
        from bitextlake.checks.custom import TextRules

        found = TextRules.read(self.block_list, self.plugins)
        if twice := set(found.names) & set(self.rules):
            raise UserError(f"{twice.pop()} names both a SQL rule and a plug-in rule.")
        return found

    def _decide(self, lake: "Lake", corpora: Sequence["Corpus"]) -> bool:
        from bitextlake.checks.transforms import count_failures, failures, profiles
        from bitextlake.corpus.corpora import keys_of
        from bitextlake.engine.session import fit_to
        from bitextlake.engine.users_sql import users_sql
        from bitextlake.lake.lake import Change

        text_rules = self._text_rules()
        names = [*self.built_in_rules, *self.rules, *text_rules.names]
        limits = self.model_dump(mode="json", include=set(CheckOptions.model_fields) - _MEASURING)
        settings = (rules.VERSION, names, limits, text_rules.fingerprint)
        planned = {
            corpus.key: lake.state.plan("failures", corpus.key, [corpus.slice_in("checks")], *settings)
            for corpus in corpora
        }
        corpora = [corpus for corpus in corpora if not lake.state.holds(planned[corpus.key])]
        if not corpora:
            return False

        fit_to(sum(corpus.pairs for corpus in corpora))
        found = profiles(lake.read("checks", keys_of(corpora)))
        swapped = [c for c in corpora if "wrong_language" in names and found[c.key].swapped > found[c.key].in_order]
        slices = {corpus.key: planned[corpus.key] for corpus in corpora if corpus not in swapped}
        if slices:
            with users_sql("A rule failed" if self.rules or self.plugins else None):
                rows = failures(lake.read("checks", slices), lake.read("pairs", slices), found, self, text_rules)
                files = lake.stage("failures", rows)
            counts = count_failures(lake.table("failures").read(files), names) if files else {}
            none = {"failed": 0, "caught": dict.fromkeys(names, 0), "alone": dict.fromkeys(names, 0)}
            for key, made in slices.items():
                made.details = {"flags": self.as_flags(CheckOptions), **counts.get(key, none)}
            lake.commit([Change("failures", list(slices.values()), files)])
        if swapped:
            raise UserError(_swapped(swapped[0], found[swapped[0].key].swapped))
        return True


def _measure(lake: "Lake", corpora: Sequence["Corpus"], identifier: "Identifier", flags: str) -> int:
    """Returns the number of pairs that had to be measured."""
    from bitextlake.base.schema import PAIR_KEY
    from bitextlake.checks.measure import VERSION, check_rows
    from bitextlake.engine.session import fit_to
    from bitextlake.lake.lake import Change
    from bitextlake.lake.mapping import stage_from_table

    planned = {
        c.key: lake.state.plan("checks", c.key, [c.slice_in("pairs")], VERSION, identifier.fingerprint_for(c.lang_pair))
        for c in corpora
    }
    slices = {key: made for key, made in planned.items() if not lake.state.holds(made)}
    if not slices:
        return 0
    identifiers = {code: identifier for key in slices for code in key[0].split("-") if identifier.knows(code)}
    for made in slices.values():
        made.details = {"flags": flags}
    identifier.ship()
    fit_to(sum(corpus.pairs for corpus in corpora))
    columns = [*PAIR_KEY, "src", "tgt"]
    files = stage_from_table(lake, "pairs", slices, columns, partial(check_rows, identifiers), "checks")
    lake.commit([Change("checks", list(slices.values()), files)])
    return sum(file.rows for file in files)


def _swapped(corpus: "Corpus", count: int) -> str:
    declared = corpus.sources[0].settings["langs"]
    return (
        f"The sides of {corpus} look swapped: {count:,} of its {corpus.pairs:,} pairs have each language in the "
        f"other's place. It was read as {declared}. Ingest it again with --langs {'-'.join(declared.split('-')[::-1])} "
        "or, if its names or header are wrong, with --replace and the right sides or columns."
    )


if __name__ == "__main__":
    submit(Check)
