"""Finds a lake's inputs and exports again after they have moved, or were copied, together with it."""

import glob
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from bitextlake.corpus.corpora import SOURCE_TABLES, source_files
from bitextlake.corpus.files.guard import is_local, stamped_size
from bitextlake.corpus.tables import EXCLUSIONS, SourceFile
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeView

_SEARCHED_FILES = 200


def follow_move(lake: LakeView) -> None:
    """Rewrites the recorded paths for a lake that has moved. A file that stayed behind keeps its path."""
    files, root = lake.state.files, lake.root.path
    before, files.root = files.root or _earlier_root(lake), root
    if not before or before == root:
        return

    @cache
    def new_place(path: str) -> str | None:
        """Its place relative to the lake, if something is there."""
        place = moved_path(path, before, root)
        return place if place and place != path and (glob.has_magic(path) or _exists(place)) else None

    def followed(file: SourceFile) -> SourceFile:
        place = new_place(file.path)
        if place and _exists(file.path):  # Of a copy, the original is still the source.
            inputs.add(place)
        elif place:
            return file.model_copy(update={"path": place})
        return file

    inputs, changed = {*files.inputs, *filter(None, map(new_place, files.inputs))}, []
    for read in (read for table in SOURCE_TABLES for read in lake.all(table)):
        sources = [each.model_copy(update={"files": list(map(followed, each.files))}) for each in read.facts.sources]
        if sources != read.facts.sources:
            changed.append(read.with_facts(sources=sources))
    for export in lake.all(EXCLUSIONS):
        out, stamps = export.facts.out, export.facts.stamps
        if any(map(new_place, stamps)):
            moved = export.with_facts(out=moved_path(out, before, root) or out, stamps=_rekeyed(stamps, new_place))
            changed.append(moved)
    lake.state.put(each.record for each in changed)
    files.inputs = sorted(inputs)
    files.landing_folders = [new_place(path) or path for path in files.landing_folders]
    files.outputs = _rekeyed(files.outputs, new_place)
    for settings in (settings for by_command in lake.state.settings.values() for settings in by_command.values()):
        for name, value in settings.items():
            if isinstance(value, str):
                settings[name] = new_place(value) or value
            elif isinstance(value, list):
                settings[name] = [new_place(item) or item for item in value]
    files.handouts = {name: _rekeyed(checksums, new_place) for name, checksums in files.handouts.items()}


def moved_path(path: str, before: str, now: str) -> str | None:
    """The path that lies to the folder `now` as `path` lay to `before`. None if there is no such place."""
    parts, old, new = path.split("/"), before.split("/"), now.split("/")
    shared = next((at for at, pair in enumerate(zip(parts, old, strict=False)) if pair[0] != pair[1]), None)
    shared = min(len(parts), len(old)) if shared is None else shared
    kept = len(new) - (len(old) - shared)
    if shared < _top_parts(before) or kept < _top_parts(now):
        return None
    return "/".join([*new[:kept], *parts[shared:]])


def _exists(path: str) -> bool:
    """`locate` would follow the links in every part of a local path, which takes long for thousands."""
    return Path(path).exists() if is_local(path) else locate(path).exists()


def _top_parts(path: str) -> int:
    """How many of its parts between slashes name the file system or the bucket."""
    return 1 if is_local(path) else 3


def _rekeyed(by_path: dict[str, Any], new_place: Callable[[str], str | None]) -> dict[str, Any]:
    return {new_place(path) or path: value for path, value in by_path.items()}


def _earlier_root(lake: LakeView) -> str | None:
    """For a lake that has not recorded its place: where it was, going by a file that has come along.

    A file with an input's name but another size proves no move. It may be that input, edited, so it counts as one.
    """
    if not is_local(root := lake.root.path):
        return None
    inputs = {file.path: file.size for file in source_files(lake)}
    stamps = {path: stamp for export in lake.all(EXCLUSIONS) for path, stamp in export.facts.stamps.items()}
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
                    lake.state.files.inputs.append(str(place))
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
