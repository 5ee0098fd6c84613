"""What the name of a file says about it."""

import re

from bitextlake.languages import Direction, language

FORMATS = {
    **{kind: kind for kind in ("tsv", "csv", "xlsx", "tmx", "jsonl", "parquet")},
    **{"tab": "tsv", "xlsm": "xlsx", "ndjson": "jsonl", "json": "jsonl", "pq": "parquet"},
}

_PACKING = re.compile(r"(\.(gz|bz2|xz|zst|zstd|zip))+$", re.IGNORECASE)
# A bare three-letter code is left out: `web`, `dev` and `all` are each the code of some language.
_CODE = r"(?:[a-z]{2}(?:_[A-Za-z]{2,4})?|[a-z]{3}_[A-Za-z]{2,4})"
_PAIR = re.compile(rf"(?<![A-Za-z0-9])({_CODE})-({_CODE})(?![A-Za-z0-9])")
_NOT_DATA = re.compile(
    r"[._~]|(readme|licen[cs]e|copying|authors|citation|info)(\.|$)|dataset_info"
    r"|.*\.(xml|ids|md|rtf|pdf|docx?|ya?ml|html?|py|sh|crc|md5|sha\d+|log|png|jpe?g|scores)$",
    re.IGNORECASE,
)


def unpacked(name: str) -> str:
    """The name without its folders and its compression."""
    return _PACKING.sub("", name.rpartition("/")[2])


def extension(name: str) -> str:
    _, dot, ending = unpacked(name).rpartition(".")
    return ending.lower() if dot else ""


def is_companion(path: str) -> bool:
    """Whether a file that lies beside the data is a licence, an index or the like."""
    return "__MACOSX/" in path or bool(_NOT_DATA.match(unpacked(path)))


def named_direction(name: str) -> Direction | None:
    """The two languages in a name such as `WikiMatrix.de-en.tsv`, in its order."""
    for match in _PAIR.finditer(unpacked(name)):
        source, target = language(match[1]), language(match[2])
        if source and target and source != target:
            return Direction(source, target)
    return None


def side_of(name: str) -> tuple[str, str] | None:
    """The stem and the language of a name such as `train.de.gz` or `de.txt`."""
    stem, _, ending = unpacked(name).removesuffix(".txt").rpartition(".")
    found = None if ending.lower() in FORMATS else language(ending)
    return (stem, found) if found else None


def corpus_name(name: str, keep_languages: bool) -> str:
    """A name for a corpus from that of its file. The languages stay only on request, if nothing else is left."""
    side = side_of(name)
    stem = side[0] if side else re.sub(r"\.[A-Za-z]{2,7}$", "", unpacked(name))
    return cleaned(stem) or (_slug(stem or unpacked(name)) if keep_languages else "")


def cleaned(text: str) -> str:
    """A text without its pair of languages, and without what a corpus name cannot hold."""
    return _slug(_PAIR.sub("", text, count=1) if named_direction(text) else text)


def _slug(text: str) -> str:
    return re.sub(r"([._+-])[._+-]+", r"\1", re.sub(r"[^\w.+-]+", "_", text)).strip("._+-")[:64]
