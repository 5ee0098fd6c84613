"""Tells the lake's guards where the running job stands in its command: its files, and the steps around it."""

import glob
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from bitextlake.app.flags import command_line, flags_of
from bitextlake.app.job import OUTPUT_OPTIONS, Job
from bitextlake.base.keys import Key
from bitextlake.base.languages import Direction
from bitextlake.base.options import Scope
from bitextlake.corpus.files.guard import CommandFiles, command_files, is_local
from bitextlake.corpus.unfinished import CurationStep, Underway, underway
from bitextlake.engine.storage.locate import locate
from bitextlake.lake.state import slice_name

_DATA_METAVARS = ("FILE", "PATH")
_OTHER_METAVARS = ("FOLDER", "MODEL", "PIPELINE", "SET")
_NAMES_OR_PATHS = ("scheme", "system", "model", "forward", "backward", "bertscore_model", "comet_model")


@dataclass(frozen=True)
class Position:
    """`command` is the line that runs all the steps, and None for a job that is a command of its own."""

    command: str | None = None
    job: Job | None = None
    later: tuple[Job, ...] = ()
    files: CommandFiles = CommandFiles()  # noqa: RUF009

    def steps_now(self, key: Key) -> list[CurationStep]:
        return self.job.curation_steps(key) if self.job else []

    def steps_later(self, key: Key) -> list[CurationStep]:
        return [step for job in self.later for step in job.curation_steps(key)]


_position: ContextVar[Position] = ContextVar("position", default=Position())  # noqa: B039


def position() -> Position:
    return _position.get()


@contextmanager
def running(job: Job) -> Iterator[None]:
    """Only the outermost job's outputs count as typed. The jobs inside it get names that it has made up."""
    outer = position()
    files = _also_reading(outer.files, [job])
    if not outer.job:
        files = replace(files, typed_outputs=tuple(locate(path).path for path in job.typed_outputs()))
    with _at(replace(outer, job=job, files=files)):
        yield


@contextmanager
def at_step(whole: Job, steps: Sequence[Job], index: int) -> Iterator[None]:
    """For checking or running one of the steps that `whole` consists of."""
    outer, later = position(), steps[index + 1 :]
    files = _also_reading(outer.files, steps[:index])
    files = replace(files, read_later=(*files.read_later, *_paths(later, _holds_data)))
    command = outer.command or command_line(whole, without=["step"])
    with _at(Position(command, outer.job, (*later, *outer.later), files)), running(steps[index]):
        yield


def curation_step(job: Job, key: Key, table: str, *rest_of_key: str, **details: object) -> list[CurationStep]:
    """For `Job.curation_steps`: the step by which a job makes that slice for a corpus, if it covers the corpus."""
    assert isinstance(job, Scope)
    if not job.covers(*key):
        return []
    alone = job.model_copy(update={"langs": job.langs or Direction.parse(key[0]), "corpus": [key[1]]})
    return [CurationStep(slice_name(table, (*key, *rest_of_key)), command_line(alone), details)]


def input_paths(job: Job) -> list[str]:
    """The absolute files, folders and patterns that a job's options give it to read."""
    found = _paths([job], lambda key, metavar: metavar in _DATA_METAVARS + _OTHER_METAVARS or key in _NAMES_OR_PATHS)
    return [path for path in found if not is_local(path) or glob.has_magic(path) or locate(path).exists()]


def data_paths(job: Job) -> list[str]:
    """Those of them that hold data, and not settings or a model."""
    return _paths([job], _holds_data)


def _holds_data(key: str, metavar: str) -> bool:
    return metavar in _DATA_METAVARS


def _paths(jobs: Sequence[Job], is_wanted: Callable[[str, str], bool]) -> list[str]:
    paths = []
    for job in jobs:
        for flag in flags_of(type(job)):
            if flag.key in job.model_fields_set - set(OUTPUT_OPTIONS) and is_wanted(flag.key, flag.metavar):
                value = getattr(job, flag.key)
                texts = [text for text in (value if isinstance(value, list) else [value]) if text]
                # A model may be named by a web address, which is nobody's file.
                paths += [locate(text).path for text in texts if not text.startswith(("http:/", "https:/"))]
    return paths


def _also_reading(files: CommandFiles, jobs: Sequence[Job]) -> CommandFiles:
    inputs = [path for job in jobs for path in input_paths(job)]
    return replace(files, inputs=(*files.inputs, *inputs), searched=(*files.searched, *_paths(jobs, _holds_data)))


@contextmanager
def _at(new: Position) -> Iterator[None]:
    tokens = _position.set(new), command_files.set(new.files), underway.set(Underway(new.steps_now, new.steps_later))
    try:
        yield
    finally:
        _position.reset(tokens[0])
        command_files.reset(tokens[1])
        underway.reset(tokens[2])
