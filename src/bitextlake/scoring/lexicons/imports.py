"""Reads dictionaries and word lists that other tools made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.corpus.files.finding import InputFile, named_file
from bitextlake.engine.storage.locate import locate
from bitextlake.formats import names
from bitextlake.formats.field_reader import say_layout
from bitextlake.formats.plain import numbered_lines
from bitextlake.formats.scores import NUMBER
from bitextlake.methods.lexacc.lexicon import TRANSLATIONS, Lexicon, Side
from bitextlake.methods.lexacc.original import LEAST_PROBABILITY
from bitextlake.text.buffers import mask
from bitextlake.text.lid.guess import looks_swapped

MAX_ENTRIES = 20_000_000
MAX_LIST_WORDS = 100_000
LONGEST_ENDING = 20

_ENTRY = rf"^\s*(?P<first>[^\t]+)\t+(?P<second>[^\t]+)\t+ *(?P<value>{NUMBER[1:-1].replace('(', '(?:')})\s*$"
_MOST_FAULTS = 0.01


@dataclass(frozen=True)
class Resources:
    """The files of each language: its `dictionary` into the other, and any `stopwords`, `endings` and `weights`."""

    langs: Direction
    files: dict[tuple[str, str], InputFile]
    is_original: bool

    @classmethod
    def find(cls, langs: Direction, folder: str | None, given: list[str], res: str | None) -> Self:
        """From the 2012 program's `dict` folder, or else a forward and a backward file."""
        files = {}
        for at, (ours, theirs) in enumerate([(langs.source, langs.target), (langs.target, langs.source)]):
            file = _named(folder, f"{ours}_{theirs}") if folder else named_file(given[at], None)
            if not file:
                raise UserError(f"{folder} has no dictionary named {ours}_{theirs}.")
            files[ours, "dictionary"] = file
            for kind, ending in (("stopwords", ours), ("endings", ours), ("weights", f"{ours}-{theirs}")):
                if res and (file := _named(res, f"{kind}_{ending}")):
                    files[ours, kind] = file
        if res and len(files) == 2:
            raise UserError(f"{res} has no file such as stopwords_{langs.target}.txt or endings_{langs.target}.txt.")
        return cls(langs, files, bool(folder))

    @property
    def has_lists(self) -> bool:
        return any(kind != "dictionary" for _, kind in self.files)

    def digests(self) -> list[tuple[str, ...]]:
        return sorted((*role, file.part, file.digest) for role, file in self.files.items())

    def read(self) -> Lexicon:
        first, second = map(self._side, codes := self.langs.lang_pair.split("-"), codes[::-1])
        for side, other in ((first, second), (second, first)):
            if _looks_turned(side.translations, Direction(side.language, other.language)):
                raise UserError(
                    f"{self.files[side.language, 'dictionary'].name} translates {other.language} words, not "
                    f"{side.language}. Swap the two dictionaries, or give the right one."
                )
        return first, second

    def _side(self, language: str, other: str) -> Side:
        stopwords, endings, weights = (
            _words(self.files.get((language, kind))) for kind in ("stopwords", "endings", "weights")
        )
        numbers = " ".join(line for line in weights if not line.startswith("#")).split()
        if weights and not (len(numbers) == 5 and all(re.match(NUMBER, number) for number in numbers)):
            raise UserError(f"{self.files[language, 'weights'].name} must hold five numbers.")
        if max(map(len, endings), default=0) > LONGEST_ENDING:
            raise UserError(f"{self.files[language, 'endings'].name} has an ending of over {LONGEST_ENDING} letters.")
        table = _dictionary(self.files[language, "dictionary"], Direction(language, other), self.is_original)
        return Side(language, table, stopwords, endings, original_weights=[float(n.replace(",", ".")) for n in numbers])


def _looks_turned(table: pa.Table, langs: Direction) -> bool:
    sample = table.filter(pc.field("probability") >= 0.2)
    sample = sample.take(np.arange(0, len(sample), len(sample) // 2000 + 1))
    words, translations = (
        [" ".join(side[at::50]) for at in range(50)] for side in (sample[0].to_pylist(), sample[1].to_pylist())
    )
    return len(sample) >= 500 and looks_swapped(words, translations, langs)


def _named(folder: str, stem: str) -> InputFile | None:
    stat = locate(folder).stat()
    if not stat or not stat.is_folder:
        raise UserError(f"{folder} is not a folder.")
    for file in locate(folder).children():
        if names.unpacked(file.name).lower().removesuffix(".txt") == stem:
            return named_file(file.path, None)
    return None


def _words(file: InputFile | None) -> list[str]:
    words: list[str] = []
    for _, lines in numbered_lines(file) if file else []:
        words += pc.utf8_lower(pc.utf8_trim_whitespace(lines)).to_pylist()
        if file and len(words) > MAX_LIST_WORDS:
            raise UserError(f"{file.name} has over {MAX_LIST_WORDS:,} lines, which is past the limit for a list.")
    return list(filter(None, words))


def _dictionary(file: InputFile, langs: Direction, is_original: bool) -> pa.Table:
    table = pa.concat_tables([TRANSLATIONS.empty_table(), *_entries(file)])
    if not len(table):
        raise UserError(f"{file.name} has no entry with a probability of {LEAST_PROBABILITY} or more.")
    if np.mean(mask(pc.utf8_is_decimal(table["word"].combine_chunks()))) > 0.9:
        raise UserError(f"{file.name} has numbers in place of words. Of GIZA's files, give *.actual.ti.final.")
    layout = "a dictionary, with {} in column 1 and {} in column 2"
    if is_original:
        say_layout(file.name, layout.format(langs.source, langs.target))
        return table
    # GIZA, Moses and Bicleaner put the given word second. It is the one whose probabilities sum to 1.
    table = table.filter((pc.field("word") != "NULL") & (pc.field("translation") != "NULL"))
    lower = pa.table([pc.utf8_lower(table[0]), pc.utf8_lower(table[1]), table[2]], ["a", "b", "p"])
    lower = lower.group_by(["a", "b"]).aggregate([("p", "max")])
    sums = [lower.group_by(name).aggregate([("p_max", "sum")])["p_max_sum"].to_numpy() for name in ("a", "b")]
    excess = [np.maximum(of_words - 1.01, 0).sum() for of_words in sums]
    is_telling = min(excess) < max(excess) / 4 and len(table["probability"].unique()) > 1
    is_turned = excess[0] > excess[1] if is_telling else _looks_turned(table, langs)  # A glossary has no real sums.
    say_layout(file.name, layout.format(*str(langs.reversed if is_turned else langs).split("-")))
    return table.select([1, 0, 2]).rename_columns(TRANSLATIONS.names) if is_turned else table


def _entries(file: InputFile) -> Iterator[pa.Table]:
    """A few odd lines are usual in an aligner's output, such as those of a word that is itself a space."""
    kept, read, faults, first_fault = 0, 0, 0, None
    for number, lines in numbered_lines(file):
        spaced = pc.replace_substring(lines, " ", "\t")
        has_cells = pc.greater(pc.count_substring(pc.utf8_trim_whitespace(lines), "\t"), 1)
        first, second, value = pc.extract_regex(pc.if_else(has_cells, lines, spaced), _ENTRY).flatten()
        value = pc.replace_substring(value, ",", ".").cast(pa.float64())
        is_entry = mask(pc.and_(pc.greater_equal(value, 0), pc.less_equal(value, 1.001)).fill_null(False))
        is_fault = ~is_entry & ~mask(pc.match_substring_regex(lines, r"^\s*$"))
        first_fault = first_fault or (number + int(is_fault.argmax()) if is_fault.any() else None)
        read, faults = read + len(lines), faults + int(is_fault.sum())
        table = pa.table([first, second, value], schema=TRANSLATIONS).filter(is_entry)
        yield (table := table.filter(pc.field("probability") >= LEAST_PROBABILITY))
        kept += len(table)
        if kept > MAX_ENTRIES:
            raise UserError(f"{file.name} has over {MAX_ENTRIES:,} entries, which is past the limit. Prune it.")
    if faults > _MOST_FAULTS * read:
        raise UserError(
            f"{file.name}:{first_fault} is not two words and a probability from 0 to 1, like {faults:,} of its lines."
        )
