"""Test sets in the forms that they are published in: multi-way folders, and sacreBLEU's catalogue."""

import re
from collections import Counter, defaultdict
from contextlib import redirect_stdout
from sys import stderr

from bitextlake.base.display import printable
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.keys import TestsetKey
from bitextlake.base.languages import Direction, language, likely_script, script_of
from bitextlake.base.progress import note
from bitextlake.corpus.files.finding import InputFile, data_files, named_file
from bitextlake.corpus.tables import SourceSettings
from bitextlake.curation.ingest.inputs import VERSION, Input, find_inputs, own_settings
from bitextlake.curation.ingest.options import InputOptions, Mode
from bitextlake.curation.ingest.testsets import Registration
from bitextlake.formats import names
from bitextlake.formats.reader import Hints
from bitextlake.formats.segment_pairs import reader_for_sides


def multiway(path: str, name: str, pivot: str, mode: Mode) -> list[Registration]:
    """A test set from the pivot into each other language. A second form of a language gets `NAME.CODE`."""
    by_code = _by_code(data_files([path], None))
    codes = sorted(by_code, key=_unusualness)
    own = [code for code in codes if _language(code) == pivot]
    if not own or len(own) == len(codes):
        found = ", ".join(sorted(codes)[:8]) or "none"
        raise UserError(f"{path} needs a file in {pivot} and one in another language. The names give: {found}.")
    sources = by_code[own[0]]
    if len({file.folder for file in sources}) > 1 or len({names.extension(file.name) for file in sources}) > 1:
        raise UserError(
            f"{path} holds several sets, such as {sources[0].name} and {sources[-1].name}. Name one's folder."
        )
    tests, uses = [], Counter[str | None]()
    for code in (code for code in codes if code not in own):
        direction = Direction(pivot, str(_language(code)))
        key = TestsetKey(direction.lang_pair, f"{name}.{code}" if uses[_language(code)] else name)
        uses[_language(code)] += 1
        inputs = [_input(sources[0], reference, direction) for reference in by_code[code]]
        tests.append(Registration(key, inputs, mode, pivot=pivot, codes=[_bare(own[0]), _bare(code)]))
    return tests


def _by_code(files: list[InputFile]) -> dict[str, list[InputFile]]:
    """A file's language is the last part of its name that is a code, and that not every name has."""
    # FLORES-101 has codes of its own for Chinese.
    parts = [names.unpacked(f.name).replace("_simpl", "_Hans").replace("_trad", "_Hant").split(".") for f in files]
    usual = {"txt", "src", "ref", "dev", *names.formats_by_extension()}
    usual |= set.intersection(*map(set, parts)) if len(parts) > 1 else set()
    found = defaultdict(list)
    for file, words in sorted(zip(files, parts, strict=True), key=lambda pair: (len(pair[0].name), pair[0].name)):
        if code := next((word for word in reversed(words) if word not in usual and _language(word)), None):
            found[code].append(file)
    if others := sorted({file.name for file in files} - {file.name for each in found.values() for file in each}):
        note(f"Leaving out what has no known language code in its name: {printable(', '.join(others))}.")
    return found


def _bare(code: str) -> str:
    """FLORES+ adds the name of a variety, as in `cat_Latn_vale1252`."""
    return re.sub(r"^([a-z]{3}_[A-Z][a-z]{3})_\w+$", r"\1", code)


def _language(code: str) -> str | None:
    return language(_bare(code))


def _unusualness(code: str) -> tuple[bool, int, str]:
    return script_of(_bare(code)) not in (None, likely_script(str(_language(code)))), len(code), code


def from_file(path: str, name: str, direction: Direction, mode: Mode) -> Registration:
    sources = find_inputs(InputOptions(files=[path], langs=direction, splits=False)).sources
    if len(sources) > 1:
        raise UserError(f"A test set is one input, and {path} holds {len(sources)}. Use ingest --role test.")
    return Registration(TestsetKey(direction.lang_pair, name), sources, mode)


def from_sacrebleu(name: str, saved_as: str, direction: Direction, mode: Mode) -> Registration:
    """sacreBLEU downloads the set into its own folder, once."""
    from sacrebleu.dataset import DATASETS  # noqa: PLC0415

    if name not in DATASETS:
        raise UserError(f"{name} is neither a folder nor one of sacreBLEU's test sets. {suggestion(name, DATASETS)}")
    dataset = DATASETS[name]
    pairs = [pair for pair in dataset.langpairs if list(map(language, pair.split("-"))) == str(direction).split("-")]
    if not pairs:
        raise UserError(f"sacreBLEU's {name} has no {direction}. It has {', '.join(dataset.langpairs)}.")
    try:
        with redirect_stdout(stderr):
            source, references = dataset.get_source_file(pairs[0]), dataset.get_reference_files(pairs[0])
    except (OSError, SystemExit) as error:
        raise OSError(f"sacreBLEU could not fetch {name}: {error}") from error
    inputs = [_input(named_file(source, None), named_file(file, None), direction) for file in references]
    return Registration(TestsetKey(direction.lang_pair, saved_as), inputs, mode)


def _input(source: InputFile, reference: InputFile, direction: Direction) -> Input:
    settings = {"langs": str(direction), "limit": None, "profile": "safe", "encoding": None, "version": VERSION}
    reader = reader_for_sides((source, reference), Hints(direction))
    return Input((source, reference), reader, SourceSettings(**settings, **own_settings(reader, Hints(direction))))
