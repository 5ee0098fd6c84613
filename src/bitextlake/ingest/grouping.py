"""Sorts the files that were found into sources: which go together, and which are not data."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from bitextlake.errors import UserError
from bitextlake.formats import names
from bitextlake.formats.parallel import has_columns
from bitextlake.formats.reader import Hints
from bitextlake.ingest.files import InputFile, expand
from bitextlake.languages import Direction
from bitextlake.storage.location import Location, Stat

Group = tuple[InputFile, ...]


def group_files(paths: Sequence[str], hints: Hints) -> tuple[list[Group], list[str]]:
    """Each source's files, and the names of those left out because they hold other languages or no partner.

    A file that is named outright is never left out.
    """
    langs = hints.langs
    found: dict[tuple[str, str], InputFile] = {}
    named = set()
    for path in paths:
        files, is_named = expand(path, hints.encoding)
        for file in [*files, *(_siblings(files[0], hints) if is_named else [])]:
            found.setdefault((file.location.path, file.member), file)
        if is_named and files[0] in named:
            raise UserError(f"{files[0].location} is given twice.")
        named.update(files if is_named else [])

    sets: dict[tuple[str, str], dict[str, InputFile]] = defaultdict(dict)
    for file in found.values():
        if side := _side(file, hints):
            if side[1] in (langs.source, langs.target) and side[1] in sets[file.folder, side[0]]:
                raise UserError(
                    f"{sets[file.folder, side[0]][side[1]].name} and {file.name} are the same side. Give one."
                )
            sets[file.folder, side[0]][side[1]] = file

    groups: dict[Group, None] = {}
    skipped = []
    for file in found.values():
        side = _side(file, hints)
        sides = sets[file.folder, side[0]] if side else {}
        group = tuple(sides[role] for role in (langs.source, langs.target, "scores") if role in sides)
        if langs.source in sides and langs.target in sides and file in group:
            if group not in groups:
                _refuse_tables(*group[:2])
            groups[group] = None
        elif file in named and not (len(named) > 1 and names.is_companion(file.name)):
            groups[(file,)] = None
        elif names.is_companion(file.member or file.name):
            continue
        # An ending may be a language's code by chance, as in the parts `corpus.aa` and `corpus.ab` of a table.
        elif _is_foreign(file, langs) or (len(sides) > 1 and not has_columns(file)):
            skipped.append(file.name)
        else:
            groups[(file,)] = None
    return list(groups), skipped


def _refuse_tables(source: InputFile, target: InputFile) -> None:
    if has_columns(source) and has_columns(target):
        raise UserError(
            f"{source.name} and {target.name} are named like two sides, but each has columns of its own. Give "
            "--format tsv to read them as tables, or --src and --tgt to pair their lines."
        )


def _side(file: InputFile, hints: Hints) -> tuple[str, str] | None:
    if "__MACOSX/" in file.member or file.is_table or hints.format:
        return None
    if names.extension(file.name) == "scores":
        return names.unpacked(file.name).rpartition(".")[0], "scores"
    return None if names.is_companion(file.name) else names.side_of(file.name)


def _siblings(file: InputFile, hints: Hints) -> list[InputFile]:
    """The other side of a file such as `train.en`, and its scores."""
    side, langs = _side(file, hints), hints.langs
    if not side or side[1] not in (langs.source, langs.target):
        return []
    wanted = {(side[0], code) for code in (langs.source, langs.target)} - {side}
    folder = file.location.parent
    places = [
        place for role in (*wanted, (side[0], "scores")) for place in _by_side(folder, folder.stat()).get(role, [])
    ]
    return [found for place in places for found in expand(place.path, file.encoding)[0]]


@lru_cache(16)  # A shell may name thousands of files of one folder. Its stamp changes with its listing.
def _by_side(folder: Location, _: Stat | None) -> dict[tuple[str, str], list[Location]]:
    found = defaultdict(list)
    for place in folder.children():
        stem, _dot, ending = names.unpacked(place.name).rpartition(".")
        if side := (stem, ending) if ending == "scores" else names.side_of(place.name):
            found[side].append(place)
    return found


def _is_foreign(file: InputFile, langs: Direction) -> bool:
    """Whether its name, or else its archive's or its folder's, is that of another language pair."""
    folder = file.folder.rpartition("/")[2]
    labels = [file.name, file.location.name, "" if names.cleaned(folder) else folder]
    direction = next(filter(None, map(names.named_direction, labels)), None)
    return bool(direction and direction.lang_pair != langs.lang_pair)
