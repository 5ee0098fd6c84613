"""What the name of a file says about it."""

import re
from functools import cache
from typing import NamedTuple

from bitextlake.base.languages import Direction, language
from bitextlake.formats.reader import Reader, readers

_PACKING = re.compile(r"(\.(gz|bz2|xz|zst|zstd|zip))+$", re.IGNORECASE)
_CODE = r"[a-z]{2,3}(?:_[A-Za-z]{2,4})?"
# It only looks ahead, so that `web-en` does not hide the pair in `web-en-de`.
_PAIR = re.compile(rf"(?<![A-Za-z0-9])(?=({_CODE})-({_CODE})(?![A-Za-z0-9]))")
# These codes are everyday words too, so `to-be-checked` need not be in Tongan and Belarusian.
_WORDS = {"am", "an", "as", "be", "fi", "he", "hi", "id", "is", "it", "my", "no", "or", "so", "to"}
_NOT_DATA = re.compile(
    r"[._~]|(readme|licen[cs]e|copying)(\.|$)|(authors|citation|info)(\.(txt|cff|bib))?$"
    r"|dataset_(info|dict)|(state\.json|thumbs\.db|desktop\.ini)$"
    r"|.*\.(xml|ids|md|rtf|pdf|docx?|ya?ml|html?|py|sh|crc|md5|sha\d+|log|png|jpe?g|pot|mo|scores|part|partial|tmp|crdownload)$",
    re.IGNORECASE,
)


def unpacked(name: str) -> str:
    """The name without its folders and its compression."""
    return _PACKING.sub("", name.rpartition("/")[2])


def extension(name: str) -> str:
    _, dot, ending = unpacked(name).rpartition(".")
    return ending.lower() if dot else ""


@cache
def formats_by_extension() -> dict[str, type[Reader]]:
    return {ending: kind for kind in readers().values() for ending in kind.extensions}


def format_named(name: str) -> str | None:
    """The format that a file's extension stands for."""
    kind = formats_by_extension().get(extension(name))
    return kind.name if kind else None


def is_companion(path: str) -> bool:
    """Whether a file that lies beside the data is a licence, an index or the like."""
    name = unpacked(path)
    pair = _pair_in(name, even_words=True)
    if format_named(name) and extension(name) != "json":  # `license.tsv` may well be about licences.
        return "__MACOSX/" in path or name.startswith((".", "~"))
    if pair and extension(name) in pair.groups() and not name.startswith("."):  # `.sh` is Serbo-Croatian here.
        return "__MACOSX/" in path
    return "__MACOSX/" in path or bool(_NOT_DATA.match(name))


def _pair_in(text: str, even_words: bool = False) -> re.Match[str] | None:
    for match in _PAIR.finditer(text):
        source, target = language(match[1]), language(match[2])
        if not source or not target or source == target:
            continue
        is_in_a_phrase = re.search("[-_ ]$", text[: match.start()]) or re.match("[-_ ]", text[match.end(2) :])
        if is_in_a_phrase and {match[1], match[2]} <= _WORDS and not even_words:
            continue
        # `web`, `dev` and `all` are each the code of some language, so a bare three-letter code needs more.
        bare = [len(code) == 3 for code in match.groups()]
        if not any(bare) or (all(bare) and len(source + target) == 4) or text.startswith("WikiMatrix."):
            return match
    return None


def is_wordlike(direction: Direction) -> bool:
    """Whether its codes may be plain words in a name, as in `as-is.tsv`."""
    return {direction.source, direction.target} <= _WORDS


def named_direction(name: str, even_words: bool = False) -> Direction | None:
    """The two languages in a name such as `WikiMatrix.de-en.tsv`, in its order."""
    pair = _pair_in(unpacked(name), even_words)
    return Direction(str(language(pair[1])), str(language(pair[2]))) if pair else None


class SideName(NamedTuple):
    """`code` is the language as the name spells it: `zh_TW`. If a format follows it, the file `may_hold_pairs`."""

    stem: str
    language: str
    code: str
    may_hold_pairs: bool


def side_of(name: str) -> SideName | None:
    """For a name such as `train.de.gz`, `de.txt`, `eng_Latn.jsonl` or `news-ref.de.sgm`."""
    has_format = formats_by_extension().get(extension(name), Reader).may_hold_one_side
    bare = unpacked(name).rpartition(".")[0] if has_format else unpacked(name)
    stem, _, code = bare.removesuffix(".txt").rpartition(".")
    if code.lower() in formats_by_extension() or not (found := language(code)):
        return None
    return SideName(re.sub(r"-(src|ref)\b", "", stem) if has_format else stem, found, code, has_format)


def corpus_name(name: str, keep_languages: bool) -> str:
    """A name for a corpus from that of its file. The languages stay only on request, if nothing else is left."""
    side = side_of(name)
    stem = side.stem if side and not side.may_hold_pairs else re.sub(r"\.[A-Za-z]{2,8}$", "", unpacked(name))
    return cleaned(stem) or (_slug(stem or unpacked(name)) if keep_languages else "")


def cleaned(text: str) -> str:
    """A text without its pair of languages, and without what a corpus name cannot hold."""
    pair = _pair_in(text)
    return _slug(text[: pair.start(1)] + text[pair.end(2) :] if pair else text)


def _slug(text: str) -> str:
    return re.sub(r"([._+-])[._+-]+", r"\1", re.sub(r"[^\w.+-]+", "_", text)).strip("._+-")[:64]
