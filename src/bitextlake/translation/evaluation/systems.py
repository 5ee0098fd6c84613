"""Where translations come from: a model, a file of hypotheses, or the lake itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from bitextlake.base.errors import UserError
from bitextlake.base.progress import note
from bitextlake.corpus.files.finding import InputFile
from bitextlake.corpus.testsets import Test
from bitextlake.engine.tasks import on_executors
from bitextlake.formats.field_reader import say_layout
from bitextlake.formats.sides import outputs_in
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.models.model import freeing_gpus
from bitextlake.methods.models.translator import Translation, Translator
from bitextlake.translation.evaluation.hypotheses import translations_in
from bitextlake.translation.models import TranslationModel
from bitextlake.translation.phrase.system import PhraseSystem
from bitextlake.translation.systems import is_outdated

VERSION = 1

_SENTENCES_PER_TASK = {False: 128, True: 2048}


class System(ABC):
    """`origin` is the path or hub name that it came from."""

    name: str
    origin: str = ""
    is_costly = False

    @abstractmethod
    def plan(self, test: Test) -> SliceRecord:
        """Its slice of `translations`."""

    def translate(self, test: Test) -> list[Translation]:
        raise UserError(f"The lake holds no current translation of {test} by {self.name}.")

    def _slice(self, test: Test, inputs: Sequence[str], *identity: object) -> SliceRecord:
        made = test.lake.state.plan(
            "translations", (*test.key, self.name), [test.registered.name, *inputs], VERSION, identity
        )
        made.details["origin"] = self.origin
        return made


class Stored(System):
    def __init__(self, name: str) -> None:
        self.name = name

    def plan(self, test: Test) -> SliceRecord:
        made = test.lake.state.get("translations", (*test.key, self.name))
        return made if made and not made.stale else self._slice(test, [])


class Hypotheses(System):
    def __init__(self, name: str, origin: str, lines: list[str]) -> None:
        self.name, self.origin, self._lines = name, origin, lines

    @classmethod
    def in_file(cls, file: InputFile, test: Test) -> list["Hypotheses"]:
        """WMT's files may hold several systems, which then go by `FILE#SYSTEM`."""
        systems = []
        for system, side in outputs_in(file, test.direction).items():
            suffix = system and f"#{system.replace('/', '_')}"
            origin = file.location.path + (file.member and f"/{file.member}") + suffix
            say_layout(file.name, side.describe())
            lines = translations_in(side, origin, str(test), test.lines, lambda: test.segment_ids(test.lake))
            systems.append(cls(file.name + suffix, origin, lines))
        return systems

    def plan(self, test: Test) -> SliceRecord:
        return self._slice(test, [], self._lines)

    def translate(self, test: Test) -> list[Translation]:
        return [Translation(line, False) for line in self._lines]


class Neural(System):
    is_costly = True

    def __init__(self, name: str, model: TranslationModel) -> None:
        self.name, self.origin, self.model = name, model.origin, model

    def plan(self, test: Test) -> SliceRecord:
        decoding = self.model.decoding(test.direction, test.scripts, test.codes)
        made = self._slice(test, self.model.inputs(test.direction), self.model.identity(test.direction), repr(decoding))
        made.details["model"] = self.model.loaded(test.direction).checksum
        return made

    def translate(self, test: Test) -> list[Translation]:
        """A task gets sentences of about one length. Which ones depends on the test set alone, not on the cluster."""
        model, decoding = (
            self.model.loaded(test.direction).shipped(),
            self.model.decoding(test.direction, test.scripts, test.codes),
        )
        sources, size = test.texts(test.lake)[0], _SENTENCES_PER_TASK[model.placement.on_gpu]
        distinct = sorted(set(sources), key=lambda text: (-len(text), text))
        bundles = [distinct[start : start + size] for start in range(0, len(distinct), size)]

        def translate(texts: list[str]) -> list[Translation]:
            with freeing_gpus():
                return model.load(Translator).translate(texts, decoding)

        results = on_executors(translate, bundles, model.placement.local_gpus)
        found = dict(zip(distinct, (translation for result in results for translation in result), strict=True))
        return [found[source] for source in sources]


class PhraseBased(System):
    is_costly = True

    def __init__(self, lake: Lake, made: SliceRecord) -> None:
        self.name, self._system = made.key[1], PhraseSystem(lake, made)
        if is_outdated(lake.state, made):
            note(f"The corpora that {self.name} ({made.key[2]}) was trained on have changed since.")

    def plan(self, test: Test) -> SliceRecord:
        return self._slice(test, [self._system.made.name])

    def translate(self, test: Test) -> list[Translation]:
        return self._system.translate(test.texts(test.lake)[0])


def translating(name: str, model: TranslationModel, test: Test) -> System:
    """Raises UnknownDirectionError if the model lacks the test's direction."""
    if (made := model.trained_for(test.direction)) and made.details["kind"] == "phrase":
        return PhraseBased(test.lake, made)
    model.decoding(test.direction, test.scripts)
    return Neural(name, model)


class Namer:
    """Names systems after their files, with as many of the folders as it takes to overwrite no other system."""

    def __init__(self, lake: Lake, tests: Sequence[Test]) -> None:
        self._lake, self._keys = lake, {test.key for test in tests}

    @cached_property
    def _taken(self) -> dict[str, str]:
        state = self._lake.state
        held = {m.key[3]: m.details["origin"] for m in state.of_table("translations") if m.key[:3] in self._keys}
        trained = {made.key[1]: "" for made in state.of_table("systems")}
        return held | trained

    def name(self, origin: str) -> str:
        known = [name for name, found in self._taken.items() if found == origin and origin.endswith(f"/{name}")]
        *folders, name = origin.split("/")
        while not known and name in self._taken and folders:
            name = f"{folders.pop()}/{name}"
        name = known[0] if known else name
        self._taken[name] = origin
        return name
