"""Where the translations of one test set come from: a model, or a file of hypotheses."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from bitextlake.corpus.files.finding import InputFile
from bitextlake.corpus.testsets import Test
from bitextlake.engine.session import on_executors
from bitextlake.formats.field_reader import say_layout
from bitextlake.formats.sides import outputs_in
from bitextlake.lake.view import LakeReader, LakeView
from bitextlake.methods.models.model import freeing_gpus
from bitextlake.methods.models.translator import Translation, Translator
from bitextlake.translation.evaluation.hypotheses import translations_in
from bitextlake.translation.models import TranslationModel
from bitextlake.translation.phrase.system import PhraseSystem
from bitextlake.translation.systems import warn_if_outdated
from bitextlake.translation.tables import TrainedSystem

_SENTENCES_PER_TASK = {False: 128, True: 2048}


class System(ABC):
    origin = ""
    """The path or hub name that it came from."""
    checksum: str | None = None
    inputs: Sequence[str] = ()
    identity: Sequence[object] = ()
    """All that decides its translations, besides `inputs` and the test set."""
    is_costly = True

    @abstractmethod
    def translate(self, sources: list[str], lake: LakeReader) -> list[Translation]: ...


class Hypotheses(System):
    is_costly = False

    def __init__(self, origin: str, lines: list[str]) -> None:
        self.origin, self.identity, self._lines = origin, [lines], lines

    def translate(self, sources: list[str], lake: LakeReader) -> list[Translation]:
        return [Translation(line, False) for line in self._lines]


def hypotheses_in(lake: LakeReader, file: InputFile, test: Test) -> list[Hypotheses]:
    """WMT's files may hold several systems, which then go by `FILE#SYSTEM`."""
    systems = []
    for system, side in outputs_in(file, test.direction).items():
        suffix = system and f"#{system.replace('/', '_')}"
        origin = file.location.path + (file.member and f"/{file.member}") + suffix
        say_layout(file.name, side.describe())
        lines = translations_in(side, origin, str(test), test.lines, lambda: test.segment_ids(lake))
        systems.append(Hypotheses(origin, lines))
    return systems


class Neural(System):
    def __init__(self, model: TranslationModel, test: Test) -> None:
        self._decoding = model.decoding(test.direction, test.scripts, test.codes)
        self._model = model.loaded(test.direction)
        self.origin, self.checksum, self.inputs = model.origin, self._model.checksum, model.inputs(test.direction)
        self.identity = (self.checksum, self._model.placement.precision), repr(self._decoding)

    def translate(self, sources: list[str], lake: LakeReader) -> list[Translation]:
        """A task gets sentences of about one length. Which ones depends on the test set alone, not on the cluster."""
        model, decoding = self._model.shipped(), self._decoding
        size = _SENTENCES_PER_TASK[model.placement.on_gpu]
        distinct = sorted(set(sources), key=lambda text: (-len(text), text))
        bundles = [distinct[start : start + size] for start in range(0, len(distinct), size)]

        def translate(texts: list[str]) -> list[Translation]:
            with freeing_gpus():
                return model.load(Translator).translate(texts, decoding)

        results = on_executors(translate, bundles, model.placement.local_gpus)
        by_source = dict(zip(distinct, (translation for result in results for translation in result), strict=True))
        return [by_source[source] for source in sources]


class PhraseBased(System):
    def __init__(self, lake: LakeView, trained: TrainedSystem) -> None:
        self.inputs, self._facts = [trained.name], trained.facts
        warn_if_outdated(lake, trained)

    def translate(self, sources: list[str], lake: LakeReader) -> list[Translation]:
        return PhraseSystem(lake, self._facts).translate(sources, lake)


def translating(lake: LakeView, model: TranslationModel, test: Test) -> System:
    """Raises UnknownDirectionError if the model lacks the test's direction."""
    trained = model.trained_for(test.direction)
    return PhraseBased(lake, trained) if trained and trained.facts.kind == "phrase" else Neural(model, test)
