"""What every language identifier gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from bitextlake.resources import conf

Outcome = Literal["right", "wrong", "mixed", "short", "unchecked"]


class Finding(NamedTuple):
    """`lang` is the likeliest language, and `share` the evidence for the expected one, from 0 to 1."""

    outcome: Outcome
    lang: str | None
    share: float


@cache
def close_languages(code: str) -> frozenset[str]:
    """The language, and those that count as it."""
    return frozenset(next((group for group in conf("languages")["groups"] if code in group), [code]))


class Identifier(ABC):
    """It is sent to the executors, so a model is loaded on first use there, once per worker."""

    name: str
    fingerprint: str

    @abstractmethod
    def languages(self) -> frozenset[str]: ...

    @abstractmethod
    def identify(self, texts: Sequence[str], expected: str) -> list[Finding]:
        """The texts are in lower case, and long enough to be worth asking about."""

    def ship(self) -> None:  # noqa: B027
        """Sends the executors whatever files it needs."""

    def knows(self, code: str) -> bool:
        return not self.languages().isdisjoint(close_languages(code))
