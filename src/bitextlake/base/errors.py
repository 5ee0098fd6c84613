"""The failures that get one message and no trace."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class UserError(Exception):
    """Bad options, input or installation. Running again unchanged would fail again."""


class NothingToWriteError(UserError):
    """An export's options leave no pair."""


class ConflictError(Exception):
    """Another run changed what this job read or was about to replace. Worth running again."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the closest known word, or lists them all."""
    known = list(known)
    close = get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Known: {', '.join(known) or 'none'}."


def require(extra: str, *modules: str) -> None:
    """Refuses to go on without those modules, naming the extra that has them."""
    if not all(map(find_spec, modules)):
        raise UserError(f'This needs the {extra} extra. In the checkout, run `pip install ".[{extra}]"`.')
