"""The built-in rules: from a pair's measurements and the thresholds to a reason.

A rule uses only operators, so it reads a Spark DataFrame and a pandas one alike. Besides the columns of
`checks`, it may use `usual_ratio`, the corpus's typical target length per source length, and
`close_languages`, which says whether the two languages are of one group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bitextlake.checks.options import CheckOptions

VERSION = 1
BLOCK_LIST_RULE = "offensive_content"
# Added to both lengths, because short sides vary more.
LENGTH_SLACK = 10

Condition = Callable[[Any, "CheckOptions"], Any]


@dataclass(frozen=True)
class Rule:
    fails: Condition
    meaning: str
    default: bool


RULES: dict[str, Rule] = {}


def _rule(default: bool = True) -> Callable[[Condition], Condition]:
    def register(fails: Condition) -> Condition:
        RULES[fails.__name__] = Rule(fails, str(fails.__doc__), default)
        return fails

    return register


def _either_side(condition: Callable[[str], Any]) -> Any:
    return condition("src") | condition("tgt")


@_rule()
def wrong_language(pairs: Any, limits: "CheckOptions") -> Any:
    """A side is in another language."""
    return _either_side(lambda s: (pairs[f"{s}_language"] == "wrong") & (pairs[f"{s}_letters"] >= limits.min_letters))


@_rule()
def mixed_language(pairs: Any, limits: "CheckOptions") -> Any:
    """Much of a side is in another language."""
    return _either_side(
        lambda s: (
            (pairs[f"{s}_language"] == "mixed")
            & (pairs[f"{s}_letters"] >= limits.min_letters)
            & (pairs[f"{s}_share"] < limits.min_language_share)
        )
    )


@_rule()
def untranslated(pairs: Any, limits: "CheckOptions") -> Any:
    """The target is wholly or largely a copy of the source."""
    return (pairs["copied"] >= 1) | ((pairs["copied"] >= limits.max_copied) & ~pairs["close_languages"])


@_rule()
def too_long(pairs: Any, limits: "CheckOptions") -> Any:
    """A side is longer than a sentence."""
    return _either_side(lambda s: pairs[f"{s}_chars"] > limits.max_chars)


@_rule()
def missing_content(pairs: Any, limits: "CheckOptions") -> Any:
    """One side is far longer than the other, for this language pair."""
    ratio = (pairs["tgt_length"] / pairs["usual_ratio"] + LENGTH_SLACK) / (pairs["src_length"] + LENGTH_SLACK)
    return (ratio > limits.max_length_ratio) | (ratio < 1 / limits.max_length_ratio)


@_rule()
def replaced_content(pairs: Any, limits: "CheckOptions") -> Any:
    """The numbers of the two sides disagree."""
    return pairs["numbers_differ"]


@_rule()
def markup(pairs: Any, limits: "CheckOptions") -> Any:
    """A side holds HTML tags or the like."""
    return pairs["boilerplate"] == "markup"


@_rule(default=False)
def boilerplate(pairs: Any, limits: "CheckOptions") -> Any:
    """A side holds markup, a cookie notice or a site's navigation."""
    return pairs["boilerplate"].isin(["markup", "cookie_notice", "navigation"])


@_rule()
def not_running_text(pairs: Any, limits: "CheckOptions") -> Any:
    """A side is mostly addresses, figures or symbols, or the pair is a list of keywords."""
    return (
        (pairs["url_share"] > limits.max_url_share)
        | (pairs["letter_share"] < limits.min_letter_share)
        | (pairs["list_density"] > limits.max_list_density)
    )


@_rule()
def repetition(pairs: Any, limits: "CheckOptions") -> Any:
    """A side repeats itself."""
    return pairs["repeated"] > limits.max_repeated
