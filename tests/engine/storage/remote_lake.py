import tempfile
from pathlib import Path

from bitextlake.engine.storage.locate import locate
from tests.conftest import Workspace


def copy_files(source, target):
    for file, _ in source.files():
        (target / file.path.removeprefix(f"{source.path}/")).write_bytes(file.read_bytes())


def with_lake_at(work, root):
    """A workspace over the same folder, whose commands use a copy of its lake at that location."""
    moved = Workspace(work.folder)
    moved.lake = root.path
    copy_files(locate(str(work.lake)), root)
    return moved


def downloaded(work):
    """A workspace with a copy of the lake as it is now, from which rows can be read."""
    copy = Workspace(Path(tempfile.mkdtemp(dir=work.folder.parent)))
    copy_files(locate(str(work.lake)), locate(str(copy.lake)))
    return copy
