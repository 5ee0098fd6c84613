"""Chooses the text and score columns of a table: by the options, the header, or the content."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.formats import headers
from bitextlake.formats.columns import TEXTS, Kind, Sample, column_title
from bitextlake.formats.names import named_direction, unpacked
from bitextlake.formats.reader import COLUMN_OPTIONS, Hints, Reader
from bitextlake.formats.scores import NUMBER, plain_digits
from bitextlake.text.lid.guess import columns_in, looks_swapped


@dataclass(frozen=True)
class Layout:
    """Columns count from 0 here. Without a header, `names` are the numbers from 1.

    `languages` are the columns that say, in each row, which language is in `src` and which in `tgt`. One column
    may say both, as in `en-de`.
    """

    names: tuple[str, ...]
    src: int
    tgt: int
    score: int | None
    title: str = ""
    languages: tuple[int, int] | None = None

    def swapped(self) -> "Layout":
        return replace(self, src=self.tgt, tgt=self.src)


@dataclass(frozen=True)
class ColumnReader(Reader):
    """Reads a format whose rows have columns or named fields."""

    layout: Layout
    langs: Direction

    options = COLUMN_OPTIONS

    @property
    def picks_languages(self) -> bool:
        return bool(self.layout.languages)

    def describe_as(self, kind: str) -> str:
        layout, langs = self.layout, self.langs

        def columns(*indexes: int) -> str:
            return " and ".join(column_title(layout.names[at]) for at in dict.fromkeys(indexes))

        score = "no score" if layout.score is None else f"the score in {columns(layout.score)}"
        texts = f"{langs.source} in {columns(layout.src)}, {langs.target} in {columns(layout.tgt)}"
        if layout.languages:
            texts = f"the texts in {columns(layout.src, layout.tgt)}, their languages in {columns(*layout.languages)},"
        return f"{kind}{f' in {layout.title} layout' if layout.title else ''}, with {texts} and {score}"


@lru_cache(4096)
def is_turned(first: str, second: str, langs: Direction) -> bool | None:
    """Whether a row that names these languages has the target first. None if they are not the two languages."""
    if not first.strip() and not second.strip():
        return False
    found, wanted = [headers.language_of(cell, langs) for cell in (first, second)], [langs.source, langs.target]
    if first == second and (direction := _direction_in(first, langs)):
        found = [direction.source, direction.target]
    return False if found == wanted else True if found == wanted[::-1] else None


def _direction_in(cell: str, langs: Direction) -> Direction | None:
    try:
        return langs.in_own_codes(Direction.parse(cell.strip()))
    except ValueError:
        return None


def choose_layout(sample: Sample, hints: Hints) -> Layout:
    """Refuses to guess where the choice is not certain, and says which option settles it."""
    _refuse_documents(sample)
    for at in chain(*headers.row_language_columns(sample.names)):
        if any(headers.language_of(cell, hints.langs) for cell in set(sample.columns[at])):
            sample.kinds[at] = Kind.CODES
    is_asked = bool(hints.src_col or hints.tgt_col)
    if is_asked:
        layout = Layout(sample.names, _find(sample, hints.src_col or "1"), _find(sample, hints.tgt_col or "2"), None)
    else:
        if hints.score_col and sample.kinds[score := _find(sample, hints.score_col)] == Kind.WORDS:
            sample.kinds[score] = Kind.NUMBERS
        layout = (sample.has_header and _by_header(sample, hints.langs)) or _by_content(sample, hints.langs)
    sample.check_text([layout.src, layout.tgt], _advice(sample, layout), is_asked)
    if hints.score_col:
        layout = replace(layout, score=_find(sample, hints.score_col))
    if len({layout.src, layout.tgt, layout.score}) < 3:
        raise UserError(f"In {sample.name}, the source, the target and the score must be different columns.")
    return _with_row_languages(layout, sample, hints.langs, is_asked)


def _find(sample: Sample, column: str) -> int:
    if column.isdecimal() and int(column) > len(sample.names):
        raise UserError(f"{sample.name} has {len(sample.names)} columns, so there is no column {column}.")
    found = int(column) - 1 if column.isdecimal() else headers.named_column(sample.names, column)
    if found is None:
        raise UserError(f"{sample.name} has no column named {column!r}. It has {sample.listed()}.")
    return found


def _refuse_documents(sample: Sample) -> None:
    kinds = sample.kinds
    has_the_shape = len(kinds) == 5 and kinds[0] != Kind.TEXT and kinds[1] == kinds[3] == Kind.ADDRESSES
    if has_the_shape and all("|" in "".join(sample.columns[at]) for at in (2, 4)):
        raise UserError(
            f"{sample.name} is one of CCAligned's document files: each line holds two whole web pages, whose "
            "sentences are not aligned. Use CCAligned's sentence file for this language pair."
        )


def _advice(sample: Sample, layout: Layout) -> str:
    """For a layout that has something else in place of a text."""
    kinds = {sample.kinds[layout.src], sample.kinds[layout.tgt]}
    if Kind.LISTS in kinds:
        return "Give each pair a row of its own."
    for texts in (sample.of_kind(Kind.TEXT), sample.of_kind(*TEXTS)):
        if len(texts) >= 2:
            return f"Try --src-col {texts[0] + 1} --tgt-col {texts[1] + 1}."
    if kinds & {Kind.CONSTANT, Kind.MARKUP}:
        return f"To read it all the same, give --src-col {layout.src + 1} --tgt-col {layout.tgt + 1}."
    return ""


def _by_header(sample: Sample, langs: Direction) -> Layout | None:
    """A name never outweighs the content: `source` may as well say where a pair was found."""
    score = headers.score_column(sample.names)
    names = [
        name if sample.may_be_text(at) or not headers.may_name_ids(name) else "" for at, name in enumerate(sample.names)
    ]
    sources, targets = (
        list(filter(sample.may_be_text, side)) or side for side in headers.language_columns(names, langs)
    )
    if len(sources) == len(targets) == 1:
        return Layout(sample.names, sources[0], targets[0], score)
    if sources and targets:
        raise _undecided(sample, "names a language more than once")
    roles = _roles(sample)
    if len(roles[0]) == len(roles[1]) == 1:
        return _oriented(Layout(sample.names, roles[0][0], roles[1][0], score), sample, langs)
    languages = [headers.language_of(name, langs) for name in names]
    known, count = sources or targets, len(set(languages) - {None})
    others = [at for at in sample.texts() if not languages[at]]
    partners = [at for at in others if sample.kinds[at] == Kind.TEXT or at in roles[0] + roles[1]]
    if len(known) == len(partners) == count == 1:
        layout = Layout(sample.names, known[0], partners[0], score)
        return layout if sources else layout.swapped()
    if known or count > 1:
        raise _undecided(sample, f"does not name both {langs.source} and {langs.target}")
    with_role = roles[0] + roles[1]
    others = [at for at in others if at not in with_role]
    others = [at for at in others if at in headers.text_columns(sample.names)] or others
    if len(with_role) == len(others) == 1:
        layout = Layout(sample.names, with_role[0], others[0], score)
        return _oriented(layout if roles[0] else layout.swapped(), sample, langs)
    return None


def _roles(sample: Sample) -> tuple[list[int], list[int]]:
    """The columns that are named as a source and as a target, and hold what the name says."""
    sources, targets = headers.role_columns(sample.names)
    spare = [at for at in sample.texts() if at not in sources + targets]
    if not spare:  # There is no other choice, so the check of the texts will say what is wrong.
        return sources, targets
    plain = [at for at in spare if at in headers.text_columns(sample.names)]
    for at, partners in [*((at, targets) for at in sources), *((at, sources) for at in targets)]:
        partners = [other for other in partners if sample.kinds[other] == Kind.TEXT]
        if sample.kinds[at] not in TEXTS:
            continue
        if sample.is_short(at):
            # A short side is overruled only by a column that is more like the other side, unlike a glossary's examples.
            rivals = spare if sample.is_like_labels(at) else plain
            if any(sample.misfit(rival, other) < sample.misfit(at, other) for rival in rivals for other in partners):
                sample.kinds[at] = Kind.LABELS
        elif any(sample.is_likelier_partner(rival, at, other) for rival in plain for other in partners):
            sample.kinds[at] = Kind.LABELS  # Titles and citations, which are as long as sentences.
    return list(filter(sample.may_be_text, sources)), list(filter(sample.may_be_text, targets))


def _with_row_languages(layout: Layout, sample: Sample, langs: Direction, is_asked: bool) -> Layout:
    """Adds the two columns that give each row's languages, if the table has them."""
    texts = sorted((layout.src, layout.tgt))
    sources, targets = headers.role_columns(sample.names)
    # Beside texts that are named for their languages, `src_lang` says only which is the original.
    if any(headers.language_of(sample.names[at], langs) for at in texts):
        return layout
    if is_asked and not set(texts) <= {*sources, *targets}:
        return layout
    codes = sample.of_kind(Kind.CODES)
    named = headers.row_language_columns(sample.names)
    first, second = named if all(named) else ([at for at in side if at in codes] for side in (sources, targets))
    if not sample.has_header and len(codes) == 2:
        first, second = codes[:1], codes[1:]
    if not (len(first) == len(second) == 1 and {*first, *second} <= set(codes)):
        return _with_row_direction(layout, sample, langs)
    in_rows = {headers.language_of(cell, langs) for at in first + second for cell in set(sample.columns[at])}
    if not all(named) and in_rows.isdisjoint([langs.source, langs.target]):  # `yes` and `no` are codes too.
        return layout
    has_roles = not set(texts).isdisjoint([*sources, *targets])
    if (texts[0] in targets or texts[1] in sources) if has_roles else first > second:
        texts.reverse()
    return replace(layout, src=texts[0], tgt=texts[1], languages=(first[0], second[0]))


def _with_row_direction(layout: Layout, sample: Sample, langs: Direction) -> Layout:
    """Adds a column such as WMT's `lp`, unless the texts show that it names a pair of languages in no special order."""
    sources, targets = headers.role_columns(sample.names)
    by_role = layout.swapped() if layout.src in targets or layout.tgt in sources else layout
    for at in headers.direction_columns(sample.names):
        directions = {cell: _direction_in(cell, langs) for cell in set(sample.columns[at])}
        rows = list(zip(*(sample.columns[each] for each in (at, by_role.src, by_role.tgt)), strict=True))
        if 2 * sum(bool(directions[row[0]]) for row in rows) <= len(rows):
            continue
        own = {way: [row for row in rows if directions[row[0]] == way] for way in (langs, langs.reversed)}
        if not any(looks_swapped([r[1] for r in found], [r[2] for r in found], way) for way, found in own.items()):
            return replace(by_role, languages=(at, at))
    return layout


def _by_content(sample: Sample, langs: Direction) -> Layout:
    kinds, names, name = list(sample.kinds), sample.names, unpacked(sample.name)
    while len(kinds) > 2 and kinds[-1] == Kind.NOTHING:
        kinds.pop()
    texts = sample.of_kind(*TEXTS)
    if kinds[:2] == [Kind.ADDRESSES, Kind.ADDRESSES] and texts[:2] == [2, 3]:
        return _published(Layout(names, 2, 3, _cleaners_score(sample), "Bitextor's"), sample, langs, False)
    if len(names) == 9 and texts[:2] == [0, 1] and sample.of_kind(Kind.NUMBERS, Kind.WHOLE_NUMBERS)[:3] == [2, 3, 4]:
        return _published(Layout(names, 0, 1, 2, "NLLB's"), sample, langs, True)
    if kinds[0] == Kind.NUMBERS and texts == [1, 2] and len(kinds) == 3:
        return _published(Layout(names, 1, 2, 0, "WikiMatrix's"), sample, langs, name.startswith("WikiMatrix"))
    if texts == [0, 1] and kinds[2:] == [Kind.NUMBERS]:
        if re.fullmatch(r"[a-z]{2}_[A-Z]{2}-[a-z]{2}_[A-Z]{2}\.tsv", name):
            return _published(Layout(names, 0, 1, 2, "CCAligned's"), sample, langs, True)
        return _as_named(Layout(names, 0, 1, 2), sample, langs)
    if len(kinds) == 2 and re.fullmatch(r"en-[a-z]{2}(\.[\w.]+)?\.txt", name):
        return _published(Layout(names, 0, 1, None, "ParaCrawl's"), sample, langs, True)
    if len(kinds) == 3 and texts[:2] == [0, 1] and "Attribution: tatoeba.org" in sample.columns[2][0]:
        english_first = Layout(names, 0, 1, None, "Tatoeba's Anki")
        return _oriented(english_first.swapped() if langs.target == "en" else english_first, sample, langs)
    if len(kinds) == 2:
        texts = [0, 1]
    elif len(texts) > 2 or sample.of_kind(Kind.CONSTANT, Kind.CODES):
        texts = _among_many(sample, langs)
    if len(texts) != 2:
        raise _undecided(sample, "does not show which columns are the two texts")
    layout = Layout(names, min(texts), max(texts), headers.score_column(names))
    return layout.swapped() if texts[0] > texts[1] else _as_named(layout, sample, langs)


def _among_many(sample: Sample, langs: Direction) -> list[int]:
    """Once labels, ids and notes are set aside, only the languages can decide."""
    texts = sample.of_kind(*TEXTS)
    texts = sample.texts() if len(texts) > 2 else texts
    found = columns_in([sample.columns[at] for at in texts], langs)
    return [texts[at] for at in found] if found else texts


def _cleaners_score(sample: Sample) -> int | None:
    """Bicleaner's, which is the last column of fractions, or else the aligner's."""
    numbers = [at for at in sample.of_kind(Kind.NUMBERS) if at > 3]
    cells = {at: map(plain_digits, sample.columns[at]) for at in numbers}
    values = {at: [cell.replace(",", ".") for cell in cells[at] if re.match(NUMBER, cell)] for at in numbers}
    fractions = [at for at in numbers if all(0 <= float(value) <= 1 for value in values[at])]
    return fractions[-1] if fractions else 4 if 4 in numbers else None


def _named(sample: Sample, langs: Direction) -> Direction | None:
    return langs.in_own_codes(named) if (named := named_direction(sample.name)) else None


def _published(layout: Layout, sample: Sample, langs: Direction, in_name_order: bool) -> Layout:
    """A publisher's file has its own order of languages, whichever order the user gave."""
    named = _named(sample, langs)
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
    is_reversed = _named(sample, langs) == langs.reversed
    return _oriented(layout, sample, langs) if is_reversed else layout


def _oriented(layout: Layout, sample: Sample, langs: Direction) -> Layout:
    return layout.swapped() if looks_swapped(sample.columns[layout.src], sample.columns[layout.tgt], langs) else layout


def _undecided(sample: Sample, problem: str) -> UserError:
    return UserError(f"{sample.name} {problem}. Give --src-col and --tgt-col. Its columns are {sample.listed()}.")
