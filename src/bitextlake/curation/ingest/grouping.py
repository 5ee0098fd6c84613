"""Sorts the files that were found into sources: which go together, and which are not data."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction, codes_of
from bitextlake.corpus.files.finding import InputFile, expand
from bitextlake.corpus.files.left_out import COMPANION, LeftOut
from bitextlake.curation.ingest.splits import is_split_folder
from bitextlake.engine.storage.location import Location, Stat
from bitextlake.formats import names
from bitextlake.formats.names import SideName
from bitextlake.formats.parallel import has_columns
from bitextlake.formats.reader import Hints
from bitextlake.formats.recognition import is_companion, is_stray
from bitextlake.formats.sides import holds_one_side, is_lines
from bitextlake.formats.variants import OTHER_LANGUAGES, Variants
from bitextlake.text.lid.guess import clear_language

Group = tuple[InputFile, ...]

_SCORES = "scores"
"""The ending of a file of scores, which stands in for a language."""


class Grouped(NamedTuple):
    """`is_one_file` says that the user named one file and nothing else, so that it cannot be left out."""

    groups: list[Group]
    left_out: list[LeftOut]
    is_one_file: bool


def group_files(paths: Sequence[str], hints: Hints) -> Grouped:
    """Every file under the paths is in a group, or is left out.

    A file that is named outright is left out only if it is empty or a README or the like, and stands among others,
    as a shell's `*` gives it.
    """
    langs = hints.langs
    found: dict[tuple[str, str], InputFile] = {}
    named, left_out = set(), []
    for path in paths:
        files, is_named, hidden = expand(path, hints.encoding)
        left_out += hidden
        for file in [*files, *(_siblings(files[0], hints) if is_named else [])]:
            found.setdefault((file.location.path, file.member), file)
        if is_named and files[0] in named:
            raise UserError(f"{files[0].location} is given twice.")
        named.update(files if is_named else [])

    is_one_file = len(named) == len(paths) == 1
    side_names = {file: side for file in found.values() if (side := _side(file, hints))}
    sets = _sets_of_sides(side_names, named, hints)
    groups: dict[Group, None] = {}
    for file in found.values():
        side = side_names.get(file)
        sides = sets[file.folder, side.stem] if side else {}
        group = tuple(sides[role] for role in (langs.source, langs.target, _SCORES) if role in sides)
        why = None
        if langs.source in sides and langs.target in sides and file in group:
            if not (is_one_file or any(each.size for each in group)):
                why = "empty"
            elif group not in groups:
                _refuse_tables(*group[:2])
        else:
            group = (file,)
            if not (is_one_file and file in named):
                why = _why_left_out(file, file in named, side, len(sides) > 1, hints)
        if why:
            left_out.append(LeftOut(file.path, why))
        else:
            groups[group] = None
    return Grouped(list(groups), left_out, is_one_file)


def _why_left_out(
    file: InputFile, is_named: bool, side: SideName | None, shares_stem: bool, hints: Hints
) -> str | None:
    """For a file that has no partner."""
    if is_companion(file):
        return COMPANION
    if file.is_table:
        return None if is_named or not _is_foreign(file, hints.langs) else OTHER_LANGUAGES
    is_wanted_side = bool(side and side.language in (hints.langs.source, hints.langs.target))
    # An ending may be a language's code by chance, as in the parts `corpus.aa` and `corpus.ab` of a table.
    is_other_side = shares_stem and not is_named and not (is_lines(file) and has_columns(file))
    if is_other_side or (not is_named and _is_foreign(file, hints.langs)):
        return OTHER_LANGUAGES
    if not file.head().strip():
        return "empty"
    # A side that lacks its partner goes on to be refused, since half a corpus is missing.
    return "no pairs in any known format" if not (is_wanted_side or hints.format) and is_stray(file) else None


def _sets_of_sides(
    sides: Mapping[InputFile, SideName], named: set[InputFile], hints: Hints
) -> dict[tuple[str, str], dict[str, InputFile]]:
    """The files of each folder and stem, by language."""
    rivals: dict[tuple[str, str, str], list[InputFile]] = defaultdict(list)
    for file, side in sides.items():
        rivals[file.folder, side.stem, side.language].append(file)
    sets: dict[tuple[str, str], dict[str, InputFile]] = defaultdict(dict)
    for (folder, stem, code), files in rivals.items():
        if code in (hints.langs.source, hints.langs.target):
            files = [file for file in files if file in named] or files
            files = _in_the_variant(files, [sides[file].code for file in files], hints)
            if len(files) > 1:
                raise UserError(f"{files[0].name} and {files[1].name} are the same side. Give one.")
        sets[folder, stem][code] = files[0]
    return sets


def _in_the_variant(files: list[InputFile], codes: list[str], hints: Hints) -> list[InputFile]:
    """Of `ui.zh_CN` and `ui.zh_TW`, the one that --langs asks for."""
    variants = Variants.among(codes, hints)
    variants.refuse_several(codes, files[0].folder)
    return [files[at] for side in variants.sides for at in side.places_in(codes)] or files


def _refuse_tables(source: InputFile, target: InputFile) -> None:
    if all(is_lines(file) and has_columns(file) for file in (source, target)):
        raise UserError(
            f"{source.name} and {target.name} are named like two sides, but each has columns of its own. Give "
            "--format tsv to read them as tables, or --src and --tgt to pair their lines."
        )


def _side(file: InputFile, hints: Hints) -> SideName | None:
    if "__MACOSX/" in file.member or file.is_table or hints.format or not (side := _side_or_scores(file.name)):
        return None
    is_side = holds_one_side(file, hints.langs) if side.may_hold_pairs else not names.is_companion(file.name)
    return side._replace(language=hints.langs.own_code(side.language)) if is_side or side.language == _SCORES else None


def _side_or_scores(name: str) -> SideName | None:
    if names.extension(name) == _SCORES:
        return SideName(names.unpacked(name).rpartition(".")[0], _SCORES, _SCORES, may_hold_pairs=False)
    return names.side_of(name)


def _siblings(file: InputFile, hints: Hints) -> list[InputFile]:
    """The other side of a file such as `train.en`, and its scores."""
    side, langs, folder = _side(file, hints), hints.langs, file.location.parent
    if not side or side.language not in (langs.source, langs.target):
        return []
    wanted = [*sorted(codes_of(langs.target if side.language == langs.source else langs.source)), _SCORES]
    places = [place for code in wanted for place in _by_side(folder, folder.stat()).get((side.stem, code), [])]
    return [found for place in places for found in expand(place.path, file.encoding).files]


@lru_cache(16)  # A shell may name thousands of files of one folder. Its stamp changes with its listing.
def _by_side(folder: Location, _: Stat | None) -> dict[tuple[str, str], list[Location]]:
    found = defaultdict(list)
    for place in folder.children():
        if side := _side_or_scores(place.name):
            found[side.stem, side.language].append(place)
    return found


def _is_foreign(file: InputFile, langs: Direction) -> bool:
    """Whether its name, or else its archive's or its folder's, is that of another language pair."""
    folder = next((part for part in reversed(file.folder.split("/")) if not is_split_folder(part)), "")
    labels = [file.name, file.location.name, "" if names.cleaned(folder) else folder]
    direction = next(filter(None, (names.named_direction(label, even_words=True) for label in labels)), None)
    direction = direction and langs.in_own_codes(direction)
    if not direction or direction.lang_pair == langs.lang_pair:
        return False
    return file.is_table or not names.is_wordlike(direction) or _holds_other_language(file, direction, langs)


def _holds_other_language(file: InputFile, named: Direction, langs: Direction) -> bool:
    """Whether a column is clearly in a language that the name gives and --langs does not."""
    rows = [row.split("\t" if "\t" in row else ",") for row in file.head().decode(errors="replace").split("\n")[:200]]
    others = sorted({named.source, named.target} - {langs.source, langs.target})
    columns = itertools.islice(itertools.zip_longest(*rows, fillvalue=""), 20)
    return any(clear_language(column, (langs.source, langs.target, *others)) in others for column in columns)
