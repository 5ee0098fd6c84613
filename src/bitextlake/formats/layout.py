"""Chooses the text and score columns of a table: by the options, the header, or the content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bitextlake.errors import UserError
from bitextlake.formats import headers
from bitextlake.formats.names import named_direction, unpacked
from bitextlake.formats.reader import Hints
from bitextlake.formats.scores import MISSING, NUMBER
from bitextlake.languages import Direction
from bitextlake.lid.guess import columns_in, looks_swapped

SAMPLE_ROWS = 1000

_KINDS = {
    "URLs": re.compile(r"(?:https?|ftp)://\S*( [a-z]+://\S*)*$|www\.\S+$"),
    "whole numbers": re.compile(r"[+-]?[0-9]+$"),
    "numbers": re.compile(NUMBER),
    "words": re.compile(r"[!-~]+$"),
}
_TEXT = ("text", "words")


@dataclass(frozen=True)
class Layout:
    """Columns count from 0 here. Without a header, `names` are the numbers from 1."""

    names: tuple[str, ...]
    src: int
    tgt: int
    score: int | None
    title: str = ""

    def describe(self, kind: str, langs: Direction) -> str:
        score = "no score" if self.score is None else f"the score in {self._column(self.score)}"
        texts = f"{langs.source} in {self._column(self.src)}, {langs.target} in {self._column(self.tgt)}"
        return f"{kind}{f' in {self.title} layout' if self.title else ''}, with {texts} and {score}"

    def swapped(self) -> "Layout":
        return replace(self, src=self.tgt, tgt=self.src)

    def _column(self, index: int) -> str:
        name = self.names[index]
        return f"column {name}" if name.isdecimal() else repr(name)


class Sample:
    """The first rows of a table, all of one width, and its header if it has one."""

    def __init__(self, name: str, header: Sequence[str] | None, rows: Sequence[Sequence[str]], width: int) -> None:
        self.name = name
        self.has_header = header is not None
        self.columns = [[row[at].strip() for row in rows[:SAMPLE_ROWS]] for at in range(width)]
        self.kinds = [_kind(column) for column in self.columns]
        names: dict[str, None] = {}
        for at, cell in enumerate([*(header or []), *[""] * width][:width]):
            label = cell.strip() or str(at + 1)
            names[f"{label} ({at + 1})" if label in names else label] = None
        self.names = tuple(names)

    def of_kind(self, *kinds: str) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind in kinds]


def choose_layout(sample: Sample, hints: Hints) -> Layout:
    """Refuses to guess where the choice is not certain, and says which option settles it."""
    _refuse_documents(sample)
    if hints.src_col or hints.tgt_col:
        layout = Layout(sample.names, _find(sample, hints.src_col or "1"), _find(sample, hints.tgt_col or "2"), None)
        _check_text(sample, layout)
    else:
        if hints.score_col and sample.kinds[score := _find(sample, hints.score_col)] == "words":
            sample.kinds[score] = "numbers"
        layout = (sample.has_header and _by_header(sample, hints.langs)) or _by_content(sample, hints.langs)
    if hints.score_col:
        layout = replace(layout, score=_find(sample, hints.score_col))
    if len({layout.src, layout.tgt, layout.score}) < 3:
        raise UserError(f"In {sample.name}, the source, the target and the score must be different columns.")
    return layout


def _kind(cells: list[str]) -> str:
    cells = [cell for cell in cells if not re.match(MISSING, cell)] or list(filter(None, cells))
    if not cells:
        return "nothing"
    if any(not cell.lstrip("+-").isdigit() and _KINDS["numbers"].match(cell) for cell in cells):
        patterns = {kind: pattern for kind, pattern in _KINDS.items() if kind != "whole numbers"}
    else:
        patterns = _KINDS
    shares = {kind: sum(bool(pattern.match(cell)) for cell in cells) / len(cells) for kind, pattern in patterns.items()}
    return next((kind for kind, share in shares.items() if share > 0.8), "text")


def _find(sample: Sample, column: str) -> int:
    if column.isdecimal() and int(column) > len(sample.names):
        raise UserError(f"{sample.name} has {len(sample.names)} columns, so there is no column {column}.")
    found = int(column) - 1 if column.isdecimal() else headers.named_column(sample.names, column)
    if found is None:
        raise UserError(f"{sample.name} has no column named {column!r}. It has {_listed(sample)}.")
    return found


def _listed(sample: Sample) -> str:
    return ", ".join(f"{name[:30]!r} ({kind})" for name, kind in zip(sample.names[:30], sample.kinds, strict=False))


def _refuse_documents(sample: Sample) -> None:
    has_the_shape = len(sample.kinds) == 5 and sample.kinds[0] == "words" and sample.of_kind("URLs") == [1, 3]
    if has_the_shape and all("|" in "".join(sample.columns[at]) for at in (2, 4)):
        raise UserError(
            f"{sample.name} is one of CCAligned's document files: each line holds two whole web pages, whose "
            "sentences are not aligned. Use CCAligned's sentence file for this language pair."
        )


def _check_text(sample: Sample, layout: Layout) -> None:
    texts = sample.of_kind("text")
    wrong = [at for at in (layout.src, layout.tgt) if sample.kinds[at] not in (*_TEXT, "nothing")]
    if wrong and (len(texts) >= 2 or sample.kinds[wrong[0]] == "URLs"):
        found = " and ".join(f"column {at + 1} holds {sample.kinds[at]}" for at in wrong)
        texts = texts if len(texts) >= 2 else sample.of_kind(*_TEXT)
        hint = f" Try --src-col {texts[0] + 1} --tgt-col {texts[1] + 1}." if len(texts) >= 2 else ""
        raise UserError(f"In {sample.name}, {found}, not sentences.{hint}")


def _by_header(sample: Sample, langs: Direction) -> Layout | None:
    score = headers.score_column(sample.names)
    sources, targets = headers.language_columns(sample.names, langs)
    if len(sources) == len(targets) == 1:
        return Layout(sample.names, sources[0], targets[0], score)
    if sources and targets:
        raise _undecided(sample, "names a language more than once")
    roles = headers.role_columns(sample.names)
    if len(roles[0]) == len(roles[1]) == 1:
        return _oriented(Layout(sample.names, roles[0][0], roles[1][0], score), sample, langs)
    languages = [headers.language_of(name, langs) for name in sample.names]
    known, count = sources or targets, len(set(languages) - {None})
    others = [at for at in sample.of_kind(*_TEXT) if not languages[at] and not _holds_labels(sample, at)]
    partners = [at for at in others if sample.kinds[at] == "text" or at in roles[0] + roles[1]]
    if len(known) == len(partners) == count == 1:
        layout = Layout(sample.names, known[0], partners[0], score)
        return layout if sources else layout.swapped()
    if known or count > 1:
        raise _undecided(sample, f"does not name both {langs.source} and {langs.target}")
    return None


def _by_content(sample: Sample, langs: Direction) -> Layout:
    kinds, names, name = list(sample.kinds), sample.names, unpacked(sample.name)
    while len(kinds) > 2 and kinds[-1] == "nothing":
        kinds.pop()
    texts = sample.of_kind(*_TEXT)
    if kinds[:2] == ["URLs", "URLs"] and texts[:2] == [2, 3]:
        return _published(Layout(names, 2, 3, _cleaners_score(sample), "Bitextor's"), sample, langs, False)
    if len(names) == 9 and texts[:2] == [0, 1] and sample.of_kind("numbers", "whole numbers")[:3] == [2, 3, 4]:
        return _published(Layout(names, 0, 1, 2, "NLLB's"), sample, langs, True)
    if kinds[0] == "numbers" and texts == [1, 2] and len(kinds) == 3:
        return _published(Layout(names, 1, 2, 0, "WikiMatrix's"), sample, langs, name.startswith("WikiMatrix"))
    if texts == [0, 1] and kinds[2:] == ["numbers"]:
        if re.fullmatch(r"[a-z]{2}_[A-Z]{2}-[a-z]{2}_[A-Z]{2}\.tsv", name):
            return _published(Layout(names, 0, 1, 2, "CCAligned's"), sample, langs, True)
        return _as_named(Layout(names, 0, 1, 2), sample, langs)
    if len(kinds) == 2 and re.fullmatch(r"en-[a-z]{2}(\.[\w.]+)?\.txt", name):
        return _published(Layout(names, 0, 1, None, "ParaCrawl's"), sample, langs, True)
    if len(kinds) == 2:
        _check_text(sample, Layout(names, 0, 1, None))
        texts = [0, 1]
    elif len(texts) > 2:
        texts = _among_many(sample, texts, langs)
    if len(texts) != 2:
        raise _undecided(sample, "does not show which columns are the two texts")
    layout = Layout(names, min(texts), max(texts), headers.score_column(names))
    return layout.swapped() if texts[0] > texts[1] else _as_named(layout, sample, langs)


def _among_many(sample: Sample, texts: list[int], langs: Direction) -> list[int]:
    """Once labels and ids are set aside, only the languages can decide."""
    texts = [at for at in texts if not _holds_labels(sample, at)]
    found = columns_in([sample.columns[at] for at in texts], langs)
    return [texts[at] for at in found] if found else texts


def _holds_labels(sample: Sample, at: int) -> bool:
    """Single words may also be a side of a glossary. Labels repeat, hold digits, or follow the sentences."""
    cells = list(filter(None, sample.columns[at]))
    return sample.kinds[at] == "words" and (
        sample.kinds[:at].count("text") >= 2
        or 2 * len(set(cells)) <= len(cells)
        or 2 * sum(bool(re.search(r"[0-9_/]|\w\.\w", cell)) for cell in cells) > len(cells)
    )


def _cleaners_score(sample: Sample) -> int | None:
    """Bicleaner's, which is the last column of fractions, or else the aligner's."""
    numbers = [at for at in sample.of_kind("numbers") if at > 3]
    values = {at: [cell.replace(",", ".") for cell in sample.columns[at] if re.match(NUMBER, cell)] for at in numbers}
    fractions = [at for at in numbers if all(0 <= float(value) <= 1 for value in values[at])]
    return fractions[-1] if fractions else 4 if 4 in numbers else None


def _published(layout: Layout, sample: Sample, langs: Direction, in_name_order: bool) -> Layout:
    """A publisher's file has its own order of languages, whichever order the user gave."""
    named = named_direction(sample.name)
    if named and named.lang_pair != langs.lang_pair:
        raise UserError(
            f"The name of {sample.name} says {named}, not {langs}. Correct --langs, or give --src-col and "
            "--tgt-col to read it as it is."
        )
    if named and in_name_order:
        return layout if named == langs else layout.swapped()
    return _oriented(layout, sample, langs)


def _as_named(layout: Layout, sample: Sample, langs: Direction) -> Layout:
    """The order of `langs`, unless the file's name and its content both show the other."""
    is_reversed = named_direction(sample.name) == Direction(langs.target, langs.source)
    return _oriented(layout, sample, langs) if is_reversed else layout


def _oriented(layout: Layout, sample: Sample, langs: Direction) -> Layout:
    return layout.swapped() if looks_swapped(sample.columns[layout.src], sample.columns[layout.tgt], langs) else layout


def _undecided(sample: Sample, problem: str) -> UserError:
    return UserError(f"{sample.name} {problem}. Give --src-col and --tgt-col. Its columns are {_listed(sample)}.")
