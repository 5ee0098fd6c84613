"""The files that were found but are not read. Each is named, with the reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bitextlake.base.display import printable
from bitextlake.base.progress import note
from bitextlake.engine.storage.location import Location
from bitextlake.formats import names

MAX_NAMED = 20
"""Of the files with one reason. The rest are counted by their endings."""

HIDDEN = "hidden"
COMPANION = "a licence, an index or the like"


class LeftOut(NamedTuple):
    """`path` leads on into an archive or a workbook. That of a folder ends with a slash."""

    path: str
    why: str


def summary(left_out: Iterable[LeftOut], most: int | None = MAX_NAMED) -> list[str]:
    """A line for each reason."""
    lines = []
    for why, labels in _by_reason(left_out).items():
        listed = ", ".join(labels[:most])
        if rest := labels[len(labels[:most]) :]:
            endings = Counter(f".{names.extension(label)}" for label in rest if names.extension(label))
            kinds = ", ".join(f"{count:,} {ending[:12]}" for ending, count in endings.most_common(6))
            listed += f" and {len(rest):,} more" + (f" ({kinds})" if kinds else "")
        lines.append(printable(f"Leaving out {listed}: {why}."))
    return lines


def announce(left_out: Sequence[LeftOut], listing: Location) -> None:
    """Where there are too many to name, `listing` gets every path, with its reason after a tab."""
    for line in summary(left_out):
        note(line)
    if any(count > MAX_NAMED for count in Counter(file.why for file in left_out).values()):
        listing.write_bytes("".join(f"{printable(path)}\t{why}\n" for path, why in dict(left_out).items()).encode())
        note(f"All the files that are left out are listed in {listing}.")


@lru_cache(16)  # A command looks for its files more than once.
def announce_all(left_out: tuple[LeftOut, ...]) -> None:
    """For a command that writes no listing."""
    for line in summary(left_out, most=None):
        note(line)


def _by_reason(left_out: Iterable[LeftOut]) -> dict[str, list[str]]:
    """A file goes by its name, after as many folders as it takes to tell it from the others."""
    reasons = dict(left_out)
    labels = {path: _tail(path, 1) for path in reasons}
    for depth in range(2, 6):
        uses = Counter(labels.values())
        labels = {path: _tail(path, depth) if uses[label] > 1 else label for path, label in labels.items()}
    found = defaultdict(list)
    for path, why in reasons.items():
        found[why].append(labels[path])
    return found


def _tail(path: str, parts: int) -> str:
    return "/".join(path.rstrip("/").split("/")[-parts:]) + ("/" if path.endswith("/") else "")
