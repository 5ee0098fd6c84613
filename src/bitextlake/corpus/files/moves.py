"""Finds a lake's inputs and exports again after they have moved, or were copied, together with it."""

import glob
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bitextlake.corpus.corpora import SOURCE_TABLES, source_files
from bitextlake.corpus.files.guard import is_local, stamped_size
from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.location import Location
from bitextlake.lake.state import State

_SEARCHED_FILES = 200


def follow_move(state: State, root: Location) -> None:
    """Rewrites the recorded paths for a lake that is now at `root`. A file that stayed behind keeps its path."""
    before = state.files.root or _earlier_root(state, root.path)
    state.files.root = root.path
    if before in (None, root.path):
        return

    def found(path: str) -> str | None:
        """Its place relative to the lake, if something is there."""
        place = moved_path(path, str(before), root.path)
        return place if place and place != path and (glob.has_magic(path) or locate(place).exists()) else None

    files = state.files
    sources = [file.path for file in source_files(state)]
    files.inputs = sorted({*files.inputs, *filter(None, map(found, files.inputs))})
    files.landing_folders = [found(path) or path for path in files.landing_folders]
    files.outputs = _rekeyed(files.outputs, found)
    for made in state.slices.values():
        details = made.details
        if made.table in [table.name for table in SOURCE_TABLES]:
            for file in (file for source in details["sources"] for file in source["files"]):
                if (place := found(file["path"])) and not locate(file["path"]).exists():
                    file["path"] = place
        if made.table == "exclusions" and any(map(found, details["stamps"])):
            details["out"] = moved_path(details["out"], str(before), root.path) or details["out"]
            details["stamps"] = _rekeyed(details["stamps"], found)
        if details.get("exported"):
            details["exported"] = _rekeyed(details["exported"], found)
    # Of a copy, the originals are still the sources, and their copies are inputs too.
    copies = filter(None, map(found, set(sources) & {file.path for file in source_files(state)}))
    files.inputs = sorted({*files.inputs, *copies})


def moved_path(path: str, before: str, now: str) -> str | None:
    """The path that lies to the folder `now` as `path` lay to `before`. None if there is no such place."""
    parts, old, new = path.split("/"), before.split("/"), now.split("/")
    shared = next((at for at, pair in enumerate(zip(parts, old, strict=False)) if pair[0] != pair[1]), None)
    shared = min(len(parts), len(old)) if shared is None else shared
    kept = len(new) - (len(old) - shared)
    if shared < _top_parts(before) or kept < _top_parts(now):
        return None
    return "/".join([*new[:kept], *parts[shared:]])


def _top_parts(path: str) -> int:
    """How many of its parts between slashes name the file system or the bucket."""
    return 1 if is_local(path) else 3


def _rekeyed(by_path: dict[str, Any], found: Callable[[str], str | None]) -> dict[str, Any]:
    return {found(path) or path: value for path, value in by_path.items()}


def _earlier_root(state: State, root: str) -> str | None:
    """For a lake that has not recorded its place: where it was, going by a file that has come along.

    A file with an input's name but another size proves no move. It may be that input, edited, so it counts as one.
    """
    if not is_local(root):
        return None
    inputs = {file.path: file.size for file in source_files(state)}
    stamps = {path: stamp for made in state.of_table("exclusions") for path, stamp in made.details["stamps"].items()}
    sizes = inputs | {path: stamped_size(stamp) for path, stamp in stamps.items()}
    witnesses = []
    for path in list(filter(is_local, sizes))[:_SEARCHED_FILES]:
        has_stayed = Path(path).exists()
        for place, earlier in _places_near(Path(path), Path(root)):
            if str(place) in sizes:
                break
            if stat := locate(str(place)).stat():
                is_alike = stat.size == sizes[path]
                if path in inputs and (is_alike or not has_stayed):
                    state.files.inputs.append(str(place))
                if is_alike:
                    witnesses.append((has_stayed, str(earlier)))
                    break
    # A file that has gone from its old place proves more than one that was copied.
    return min(witnesses, key=lambda witness: witness[0])[1] if witnesses else None


def _places_near(path: Path, root: Path) -> Iterator[tuple[Path, Path]]:
    """Where a file would be had it moved with the lake, for each folder that may have held both. Also the old root."""
    for new in (root, *root.parents):
        for old in reversed(path.parents):
            yield new / path.relative_to(old), old / root.relative_to(new)
