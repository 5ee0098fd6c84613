"""The scripts that have no spaces between words: how segmented text looks in each, and where it does have spaces."""

import re
from dataclasses import dataclass
from functools import cached_property

_INSIDE_WORD = re.compile(
    r"(?<=\d) [.:] (?=\d)|(?<=\d) , (?=\d{3}(?!\d))|(?<=[A-Za-z\d]) - (?=[A-Za-z\d])"
    r"|(?<=[A-Za-z]) [ß-öø-ž] (?=[a-z])|(?<=[A-Za-z]) [ß-öø-ž](?= )"  # jieba's words are ASCII or Chinese.
)
_SINGLE_CHARACTERS = re.compile(r"(?<![^ ])[A-Za-z\d](?: [A-Za-z\d](?![^ ]))+")


@dataclass(frozen=True)
class Script:
    letters: str
    """For a character class."""
    usual_word: float
    """Segmented lines seldom have a greater mean length of word, in characters."""
    stops: str = "，。、！？；："
    spaced: str = "(?!)"
    """Matches at the space between two of its words, if that is likely to be a real one."""
    spaces_foreign_words: bool = False

    @property
    def words_in_a_row(self) -> str:
        return (
            f"[{self.letters}](?: [{self.letters}]{{1,{int(2 * self.usual_word)}}}){{2}} [{self.letters}{self.stops}]"
        )

    def is_segmented(self, text: str, has_wide_spaces: bool) -> bool:
        """For a line of a file that has segmented ones. Subtitles have a space for a comma, but longer runs."""
        runs = self._run.findall(text)
        if not runs:
            return False
        if len(text) > 6 and _is_characters(text):
            return True
        mean, tight = sum(map(len, runs)) / len(runs), len(self._tight_stop.findall(text))
        if not tight and self._loose_stop.search(text):
            return mean <= 2.5 * self.usual_word
        if not tight and has_wide_spaces:
            return mean <= 1.5 * self.usual_word
        return mean <= 1.25 * self.usual_word and len(self._gap.findall(text)) >= max(2 + tight, len(runs) / 3)

    def with_whole_words(self, text: str) -> str:
        """Mends the numbers and foreign words that the segmenter has cut."""
        if _is_characters(text):
            text = _SINGLE_CHARACTERS.sub(lambda match: match[0].replace(" ", ""), text)
        return _INSIDE_WORD.sub(lambda match: match[0].strip(), text)

    def is_spaced(self, before: str, after: str) -> bool:
        own = bool(self._run.match(before[-1])), bool(self._run.match(after))
        if all(own):
            before = before[-20:]
            return bool(self._spaced.match(f"{before} {after[:20]}", len(before)))
        if self.spaces_foreign_words:
            return after != "។"
        return (
            not any(own)
            and (before[-1].isalnum() or before[-1] in ".,:;!?&")
            and (after[0].isalnum() or after[0] == "&")
        )

    @cached_property
    def _run(self) -> re.Pattern[str]:
        return re.compile(f"[{self.letters}]+")

    @cached_property
    def _gap(self) -> re.Pattern[str]:
        return re.compile(f"(?<=[{self.letters}]) (?=[{self.letters}])")

    @cached_property
    def _tight_stop(self) -> re.Pattern[str]:
        return re.compile(f"[{self.letters}][{self.stops}]")

    @cached_property
    def _loose_stop(self) -> re.Pattern[str]:
        return re.compile(f" [{self.stops}](?: |$)")

    @cached_property
    def _spaced(self) -> re.Pattern[str]:
        return re.compile(self.spaced)


def _is_characters(text: str) -> bool:
    return not text[1::2].strip(" ")


_HAN = "々〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_CHINESE = Script(_HAN, usual_word=2.4)

SCRIPTS = {
    **dict.fromkeys(("zh", "yue", "wuu", "lzh"), _CHINESE),
    "ja": Script(f"{_HAN}\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f", usual_word=2.8),
    "th": Script(
        "\u0e01-\u0e3a\u0e40-\u0e4e\u200b",
        usual_word=5.6,
        stops=",",
        spaced=r"(?<=[ๆฯ]) | ๆ| (?:แต่|ซึ่ง|เพราะ|เนื่องจาก|แม้ว่า|รวมถึง|รวมทั้ง|เช่น|ได้แก่)$",
        spaces_foreign_words=True,
    ),
    "lo": Script(
        "\u0e81-\u0ecd\u0edc-\u0edf\u200b",
        usual_word=5.6,
        stops=",",
        spaced=r"(?<=^ແລະ) |(?<=^ຫຼື) |(?<=ວ່າ) | (?:ແລະ|ຫຼື|ແຕ່|ເຊິ່ງ)$",
        spaces_foreign_words=True,
    ),
    "km": Script(
        "\u1780-\u17d3\u17d7\u200b",
        usual_word=5.6,
        stops=",",
        spaced=r"(?<=ៗ) | (?:និង|ប៉ុន្តែ|ហើយ|ឬ)$",
        spaces_foreign_words=True,
    ),
}
