"""Which of a corpus's remembered reading options hold for the files that an ingest is given."""

from collections.abc import Iterator
from contextlib import suppress

from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus, all_corpora, source_files
from bitextlake.corpus.files.finding import InputFile, expand
from bitextlake.corpus.settings import COLUMNS, LAYOUT, read_with
from bitextlake.corpus.tables import Source
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.formats.names import extension, is_companion
from bitextlake.lake import LakeView
from bitextlake.lake.state import Settings


class GivenFiles:
    """The files of an ingest, by which of them the lake holds already."""

    def __init__(self, lake: LakeView, options: InputOptions) -> None:
        self._options, files = options, list[InputFile]()
        for path in filter(None, [*options.files, options.src, options.tgt]):
            with suppress(UserError):  # The ingest itself says what is wrong with it.
                files += [file for file in expand(path, None).files if not is_companion(file.member or file.name)]
        self._files = {sign: file for file in files for sign in _signs(file.location.path, file.stat.size)}
        held = {sign for file in source_files(lake) for sign in _signs(file.path, file.size)}
        new = [file for file in files if held.isdisjoint(_signs(file.location.path, file.stat.size))]
        self._new_endings = {extension(file.name) for file in new}

    def corpus_names(self, lake: LakeView) -> list[str]:
        return [corpus.name for corpus in all_corpora(lake, self._options.langs.lang_pair) if self._of(corpus)]

    def _of(self, corpus: Corpus) -> list[tuple[Source, InputFile]]:
        """Those of its sources that are given again."""
        current = ((source, source.files[0]) for source in corpus.sources if not source.superseded)
        matches = ((source, map(self._files.get, _signs(file.path, file.size))) for source, file in current)
        return [(source, file) for source, files in matches if (file := next(filter(None, files), None))]

    def settings(self, corpus: Corpus, saved: Settings) -> Iterator[tuple[Source, Settings]]:
        """Those for each file that is given again, and those for the new files, with the source that had them."""
        for source, file in (again := self._of(corpus)):
            settings = read_with(source, saved)
            if "encoding" in settings and file.stat.stamp != source.files[0].stamp and _is_unicode(file):
                del settings["encoding"]
            yield source, settings
        if self._new_endings or not again:
            latest = corpus.sources[-1]
            settings = read_with(latest, saved)
            is_alike = self._new_endings == {extension(latest.files[0].name)} and not self._options.src
            yield latest, {name: value for name, value in settings.items() if self._fits(name, value, is_alike)}

    def _fits(self, name: str, value: object, is_alike: bool) -> bool:
        """A new release has the layout of the last. Of any other new file, only a column's name cannot mislead."""
        if name not in LAYOUT:
            return True
        is_named_column = name in COLUMNS and not str(value).isdecimal()
        return is_alike and name != "encoding" and (self._options.replace or is_named_column)


def _signs(path: str, size: int) -> tuple[str, str]:
    """A file is known by its path or, once it has moved, by its name and size."""
    return path, f"{size} {path.rpartition('/')[2]}"


def _is_unicode(file: InputFile) -> bool:
    """Text in another encoding hardly ever starts with valid UTF-8 beyond ASCII."""
    text = file.head().decode(errors="replace")[:-1]
    return not text.isascii() and "\N{REPLACEMENT CHARACTER}" not in text
