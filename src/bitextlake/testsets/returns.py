"""Checks that translators' files are complete and aligned, and makes references of them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bitextlake.base.display import some_of
from bitextlake.base.errors import UserError
from bitextlake.base.keys import TestsetKey
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note
from bitextlake.corpus.files.finding import data_files
from bitextlake.corpus.tables import TESTSETS, Source, SourceSettings, TestsetFacts
from bitextlake.corpus.testsets import Test, TestTexts
from bitextlake.curation.ingest.plan import record
from bitextlake.curation.ingest.testsets import add_testset
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.methods.models.translator import Translation
from bitextlake.testsets.handover import Returned, lines_of, read_returned
from bitextlake.testsets.options import ImportOptions
from bitextlake.testsets.tables import BuiltSet
from bitextlake.text.normalise import safe
from bitextlake.text.slips import log_lengths, slipped
from bitextlake.translation.evaluation.flags import flag

_LEAST_TO_CORRELATE = 30
_LEAST_CORRELATION = 0.35


class ImportTranslations(Step[TestsetKey, TestsetFacts]):
    """Only the files can tell whether the test set changes, so it is always due. If it does not, its rows stay."""

    def __init__(self, built: BuiltSet, options: ImportOptions) -> None:
        self._built, self._options, self.key = built, options, TestsetKey(built.key.lang_pair, built.key.testset)
        files = data_files(options.files, options.encoding)
        self._files = [file for file in files if not file.name.endswith(".meta.jsonl")]

    def plan(self, lake: LakeView) -> list[Target[TestsetKey, TestsetFacts]]:
        options, before, (lang_pair, name) = self._options, lake.get(TESTSETS, self.key), self.key
        if options.update and not before:
            raise UserError(f"--update changes an imported set, and {name} has not been imported yet.")
        if before and not options.replace:
            if before.facts.chosen_by is None or before.facts.direction != self._built.key.direction:
                raise UserError(f"The lake holds another {lang_pair} test set named {name}. Give --replace.")
            earlier = {file.path for source in before.facts.sources for file in source.files}
            if not options.update and (dropped := earlier - {file.location.path for file in self._files}):
                raise UserError(f"{name} was imported from {min(dropped)}. Give that file too, or --replace.")
        return [Target(TESTSETS, self.key, also_reads=[self._built.name], is_due=True)]

    def compute(self, due: list[Target[TestsetKey, TestsetFacts]], inputs: Inputs) -> Iterator[Output]:
        options, built, before = self._options, self._built, inputs.get(TESTSETS, self.key)
        direction, updated = Direction.parse(built.key.direction), before if options.update else None
        returned = [list(read_returned(file, direction, built.facts.size, options.format)) for file in self._files]
        sources = [line["text"] for line in lines_of(inputs, built.key)]
        held = Test(updated, direction).texts(inputs) if updated else TestTexts(sources, [])
        if held.sources != sources:
            raise UserError(f"{options.testset} was drawn anew since it was imported, so --update does not apply.")
        references = references_from(returned or [[]], sources, list(map(list, zip(*held.references, strict=True))))
        if options.check:
            for texts in references:
                check_translations(sources, texts, direction.target)

        output, origins = Output(), self._origins(len(references), updated.facts.sources if updated else [])
        facts = TestsetFacts(sources=origins, direction=built.key.direction, chosen_by=built.facts.chosen_by)
        target = add_testset(output, self.key, sources, references, facts)
        if before and before.fingerprint == target.fingerprint:
            [(_, facts)] = output.made
            output = Output().save_facts(before.with_facts(**dict(facts)))
        yield output

    def _origins(self, references: int, earlier: Sequence[Source]) -> list[Source]:
        """A source for each reference. The files of an update join those of the first."""
        files = [record(file, file.name, file.digest) for file in self._files]
        groups = [[file] for file in files] if references > 1 else [files]
        if earlier:
            paths, (first, *others) = {file.path for file in files}, earlier
            groups = [[*(file for file in first.files if file.path not in paths), *files], *(s.files for s in others)]
        settings, size = SourceSettings(made_by="import"), self._built.facts.size
        return [
            Source(ordinal=at, files=group, settings=settings, lines=0 if at else size)
            for at, group in enumerate(groups)
        ]


def references_from(
    files: Sequence[Iterable[Returned]], sources: Sequence[str], held: Sequence[list[str]] = ()
) -> list[list[str]]:
    """Files that are each complete are as many references. Otherwise they are the parts of one.

    With references that are `held`, the files change some lines of the first.
    """
    parts = [_by_line(file, sources) for file in files]
    if held or not all(len(part) == len(sources) for part in parts):
        merged: dict[int, Returned] = {}
        for line, row in (item for part in parts for item in part.items()):
            if merged.setdefault(line, row).translation != row.translation:
                raise UserError(f"{merged[line].where} and {row.where} translate line {line} differently.")
        if held:
            return [[merged[at].translation if at in merged else text for at, text in enumerate(held[0], 1)], *held[1:]]
        if missing := sorted(set(range(1, len(sources) + 1)) - set(merged)):
            raise UserError(f"The translation is not complete. These lines have none: {_listed(missing)}.")
        parts = [merged]
    return [[part[line].translation for line in range(1, len(sources) + 1)] for part in parts]


def _by_line(rows: Iterable[Returned], sources: Sequence[str]) -> dict[int, Returned]:
    lines, translated, seen = {str(line): line for line in range(1, len(sources) + 1)}, {}, set()
    for row in rows:
        if not (line := lines.get(row.id)):
            raise UserError(f"{row.where} has the id {row.id[:20]!r}, which the set does not have.")
        if line in seen:
            raise UserError(f"{row.where} has the id {line} a second time.")
        if row.source is not None and safe(row.source) != sources[line - 1]:
            raise UserError(
                f"{row.where} has another source than line {line}. Was it edited, or sorted without its id?"
            )
        seen.add(line)
        if text := " ".join(filter(None, map(str.strip, row.translation.splitlines()))):
            translated[line] = row._replace(translation=text)
    return translated


def _listed(lines: Sequence[int]) -> str:
    return some_of(map(str, lines), 10)


def check_translations(sources: Sequence[str], texts: Sequence[str], language: str) -> None:
    """Refuses copies of the source, a file in another language, and a stretch of lines that has slipped."""
    advice = "If that is as it should be, give --no-check."
    if copies := [at for at, (source, text) in enumerate(zip(sources, texts, strict=True), 1) if safe(text) == source]:
        raise UserError(f"These lines are still the source: {_listed(copies)}. {advice}")
    wrong = np.flatnonzero(flag(sources, [Translation(text, False) for text in texts], language)["wrong_language"]) + 1
    if len(wrong) > len(texts) / 2:
        raise UserError(f"Most of the translations are not in {language}. {advice}")
    if len(wrong):
        note(f"Warning: these lines do not look like {language}: {_listed(wrong.tolist())}.")
    if len(texts) >= _LEAST_TO_CORRELATE and np.corrcoef(log_lengths(sources, texts))[0, 1] < _LEAST_CORRELATION:
        raise UserError(
            f"The lengths of the lines bear no relation to the set's. Is it the right file, in order? {advice}"
        )
    if stretch := slipped(sources, texts):
        raise UserError(
            f"From about line {stretch[0]} to {stretch[1]}, the lengths fit those of neighbouring lines. {advice}"
        )
