"""What a user should know of a corpus's scripts, and of rules that could not work. It comes from the facts alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from bitextlake.base.display import note_of_each, some_of
from bitextlake.base.languages import english_name
from bitextlake.checks.rule import BLOCKED_SITE, WRONG_SCRIPT
from bitextlake.checks.writing_systems import conversions, fits, fitting_scripts, promised_script, usual_scripts
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.null_columns import null_warnings
from bitextlake.corpus.tables import FAILURES, FailureFacts, Source
from bitextlake.lake import LakeView

_SECOND_SCRIPT = 0.01
"""From this share of the sides, a corpus is in two scripts."""
_MOST_NOTES = 5


def promise_of(source: Source, language: str) -> str | None:
    settings = source.latest_settings
    return promised_script(language, settings.scripts.get(language), settings.fix)


def say_unrecorded_scripts(corpora: Sequence[Corpus], named: Mapping[str, str]) -> None:
    """For the commands whose --langs only chooses among the corpora."""
    for language, script in named.items():
        wanted = fitting_scripts(language, promised_script(language, script))
        note_of_each(
            [
                str(corpus)
                for corpus in corpora
                if any(fitting_scripts(language, promise_of(source, language)) != wanted for source in corpus.sources)
            ],
            f"is not held to {script}. For that, name the script in the --langs of `ingest`, `curate` or `mine`.",
        )


def rule_notes(lake: LakeView, corpora: Sequence[Corpus]) -> list[str]:
    checked, notes = _checked(lake, corpora), why_emptied(lake, corpora)
    notes += _first_few([note for each in checked for note in _two_scripts(*each)], "is in two scripts")
    if lacking := [str(corpus) for corpus, facts in checked if facts.lacks_urls]:
        notes.append(f"Warning: no pair of {some_of(lacking)} came with a URL, so {BLOCKED_SITE} can drop none.")
    notes += null_warnings(
        (corpus, {f"the rule {name}": columns for name, columns in facts.null_columns.items()})
        for corpus, facts in checked
    )
    replaced = defaultdict(list)
    for corpus, facts in checked:
        for name in facts.replaced_rules:
            replaced[name].append(str(corpus))
    return notes + [
        f"A rule of your own is named {name}, and takes the place of the built-in one for {some_of(names)}."
        for name, names in replaced.items()
    ]


def script_shares(counts: Mapping[str, int]) -> str:
    """Such as `93.0% Hans, 7.0% Hant`."""
    total = sum(counts.values())
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count / total:.1%} {script}" for script, count in ranked if count >= total / 1000)


def why_emptied(lake: LakeView, corpora: Sequence[Corpus]) -> list[str]:
    """A note for each side that made `wrong_script` drop most of its corpus."""
    return _first_few(
        [note for each in _checked(lake, corpora) for note in _emptied(*each)], "lost most of its pairs so"
    )


def _checked(lake: LakeView, corpora: Sequence[Corpus]) -> list[tuple[Corpus, FailureFacts]]:
    return [(corpus, failures.facts) for corpus in corpora if (failures := lake.current(FAILURES, corpus.key))]


def _emptied(corpus: Corpus, facts: FailureFacts) -> Iterator[str]:
    if WRONG_SCRIPT in facts.replaced_rules or 2 * (caught := facts.caught.get(WRONG_SCRIPT, 0)) <= corpus.pairs:
        return
    for language, counts in facts.scripts.items():
        promises = {promise_of(source, language) for source in corpus.sources}
        misfits = {
            script: n for script, n in counts.items() if not all(fits(language, each, script) for each in promises)
        }
        if 4 * sum(misfits.values()) <= sum(counts.values()):
            continue
        found, name = max(misfits, key=misfits.__getitem__), english_name(language)
        named, usual = sorted(filter(None, promises)), " or ".join(usual_scripts(language))
        cause = f"--langs named {' and '.join(named)}" if named else f"{name} is written in {usual}"
        ways = [f"{corpus.made_by} it again with `--langs {_langs_naming(corpus, language, found)}`"]
        if len(named) == 1 and found in conversions(language) and (fix := _conversion(corpus, language, named[0])):
            ways.append(f"convert it with `--fix {fix}`")
        ways.append(f"give `--skip {WRONG_SCRIPT}`")
        is_unknown = found not in usual_scripts(language) and facts.caught.get("wrong_language")
        further = f" The identifier may not know {name} in {found}, and then `--skip wrong_language` is needed too."
        yield (
            f"The rule {WRONG_SCRIPT} dropped {caught / corpus.pairs:.0%} of {corpus}. Its {name} side is "
            f"{script_shares(counts)}, but {cause}. If the text is as it should be, {', or '.join(ways)}."
            f"{further if is_unknown else ''}"
        )


def _two_scripts(corpus: Corpus, facts: FailureFacts) -> Iterator[str]:
    for language, counts in facts.scripts.items():
        least = _SECOND_SCRIPT * sum(counts.values())
        scripts = [script for script in usual_scripts(language) if counts.get(script, 0) >= least > 0]
        if scripts[1:] and not all(promise_of(source, language) for source in corpus.sources):
            main = max(scripts, key=counts.__getitem__)
            fix = _conversion(corpus, language, main)
            yield (
                f"The {english_name(language)} side of {corpus} is in two scripts: {script_shares(counts)}. "
                f"To keep only {main}, {corpus.made_by} it with `--langs {_langs_naming(corpus, language, main)}`."
                + (f" To convert the rest, give `--fix {fix}`." if fix else "")
            )


def _conversion(corpus: Corpus, language: str, script: str) -> str | None:
    """The fix that gives that script. No fix runs on mined pairs."""
    return None if corpus.sources[0].is_mined else conversions(language).get(script)


def _langs_naming(corpus: Corpus, language: str, script: str) -> str:
    """In the order in which the corpus was read, and with the script that the other side was given."""
    settings = corpus.sources[-1].latest_settings
    scripts = settings.scripts | {language: script}
    codes = (settings.langs or corpus.lang_pair).split("-")
    return "-".join(f"{code}-{scripts[code]}" if code in scripts else code for code in codes)


def _first_few(notes: list[str], predicate: str) -> list[str]:
    if (more := len(notes) - _MOST_NOTES) <= 1:
        return notes
    return [*notes[:_MOST_NOTES], f"Each of {more:,} more {predicate}. `bitextlake check --corpus NAME` tells of one."]
