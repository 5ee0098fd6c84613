"""Rules on whether the two sides say the same, and are running text."""

from typing import Any

from pydantic import Field

from bitextlake.checks.rule import Rule, Share, either_side

# Added to both lengths, because short sides vary more.
LENGTH_SLACK = 25
# Powers of the limit, for a longer side that also has a sentence or a number more. Translators do split sentences.
FULLER_SENTENCE, FULLER_TITLE = 0.7, 0.35
# If the shorter side has a number more, the longer may spell it out.
SHORTER_IS_FULLER = 1.5
# Chinese is terse or wordy with its style, so its length follows that of other languages less closely.
ONE_SIDE_CHINESE = 1.2
# A sentence needs only this part of the letters that other text needs.
SENTENCE_LENIENCY = 1 / 3
# Rhetoric says a thing up to five times. The two sides' shares differ, since their words differ in length.
MOST_RHETORIC, RHETORIC_SPREAD = 0.8, 0.35


class TooLong(Rule):
    name, place = "too_long", 40
    meaning = "A side is longer than a sentence."
    max_chars: int = Field(1000, ge=1, description="The longest side, in characters.")

    def fails(self, pairs: Any) -> Any:
        return either_side(lambda side: pairs[f"{side}_chars"] > self.max_chars)


class MissingContent(Rule):
    name, place = "missing_content", 50
    meaning = "One side is far longer than the other, for this language pair."
    max_length_ratio: float = Field(1.7, gt=1, description="How many times longer or shorter than usual a side may be.")

    def fails(self, pairs: Any) -> Any:
        ratio = (pairs["tgt_length"] / pairs["usual_ratio"] + LENGTH_SLACK) / (pairs["src_length"] + LENGTH_SLACK)
        limit, fuller = self.max_length_ratio, pairs["fuller_side"]

        # A Chinese character counts as three letters.
        src_is_han, tgt_is_han = (pairs[f"{side}_letters"] > 2 * pairs[f"{side}_chars"] for side in ("src", "tgt"))

        def is_too_long(side: str, times: Any) -> Any:
            return (
                (times > limit**SHORTER_IS_FULLER)
                | (times > limit**ONE_SIDE_CHINESE) & (fuller == "neither")
                | (times > limit) & (fuller == "neither") & (src_is_han == tgt_is_han)
                | (times > limit**FULLER_SENTENCE) & (fuller == side)
                | (times > limit**FULLER_TITLE) & (fuller == side) & ~pairs["is_sentence"]
            )

        return is_too_long("tgt", ratio) | is_too_long("src", 1 / ratio)


class ReplacedContent(Rule):
    name, place = "replaced_content", 60
    meaning = "The numbers of the two sides disagree."

    def fails(self, pairs: Any) -> Any:
        return pairs["numbers_differ"]


class MismatchedParts(Rule):
    name, place = "mismatched_parts", 62
    meaning = "The sides have different addresses, or are titles or lists with different parts."

    def fails(self, pairs: Any) -> Any:
        return pairs["mismatch"].isin(["address", "name", "list", "figures"])


class Markup(Rule):
    name, place = "markup", 70
    meaning = "A side holds HTML tags or the like."

    def fails(self, pairs: Any) -> Any:
        return pairs["boilerplate"] == "markup"


class Boilerplate(Rule):
    name, place, is_default = "boilerplate", 80, False
    meaning = "A side holds markup, a cookie notice or a site's navigation."

    def fails(self, pairs: Any) -> Any:
        return pairs["boilerplate"].isin(["markup", "cookie_notice", "navigation"])


class NotRunningText(Rule):
    name, place = "not_running_text", 90
    meaning = "A side is mostly addresses, figures or symbols, or the pair is a list of keywords."
    max_url_share: Share = Field(0.5, description="The most of a side that may be web and mail addresses.")
    min_letter_share: Share = Field(0.5, description="The least of a side that must be letters.")
    max_list_density: Share = Field(0.07, description="The most list items per letter.")

    def fails(self, pairs: Any) -> Any:
        def lacks_text(part: float) -> Any:
            return (1 - pairs["url_share"] < (1 - self.max_url_share) * part) | (
                pairs["letter_share"] < self.min_letter_share * part
            )

        is_list = pairs["list_density"] > self.max_list_density
        return lacks_text(SENTENCE_LENIENCY) | ~pairs["is_sentence"] & (lacks_text(1) | is_list)


class Repetition(Rule):
    name, place = "repetition", 100
    meaning = "A side repeats itself."
    max_repeated: Share = Field(0.5, description="The most of a side that may repeat itself.")

    def fails(self, pairs: Any) -> Any:
        repeated = pairs["repeated"]
        is_alike = repeated - pairs["least_repeated"] < RHETORIC_SPREAD
        return (repeated > self.max_repeated) & ~(pairs["is_sentence"] & is_alike & (repeated < MOST_RHETORIC))
