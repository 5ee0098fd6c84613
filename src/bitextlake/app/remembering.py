"""Options that hold for a corpus until they are given again."""

import shlex
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self, cast

from pydantic import Field, field_validator

from bitextlake.app.discovery import build, job_named
from bitextlake.app.flags import flags_of, parse_flags
from bitextlake.app.job import Job
from bitextlake.base.display import printable, some_of
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.keys import CorpusKey
from bitextlake.base.options import Metavar, Names, typed_flags
from bitextlake.base.progress import note
from bitextlake.corpus.settings import Changes, read_with
from bitextlake.corpus.tables import DUPLICATES, FAILURES, PAIRS, SCORES
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeView
from bitextlake.lake.state import Settings


class Group(NamedTuple):
    settings: Settings
    keys: list[CorpusKey]


class RememberingJob(Job):
    """The command first has it `recall` its corpora's settings, and saves its `changes` once it has succeeded."""

    remembers: ClassVar[Collection[str]]
    """The options that hold."""

    reset: bool = Field(False, description="Forget the settings that the corpus remembers for this command.")
    forget: Annotated[Names, Metavar("OPTION")] = Field([], description="Forget only these, such as plugins.")

    @field_validator("forget")
    @classmethod
    def _names_options(cls, typed: list[str]) -> list[str]:
        known = [name.replace("_", "-") for name in dict.fromkeys(cls.forgettable())]
        if unknown := [name for name in typed if name.replace("_", "-") not in known]:
            raise ValueError(f"{unknown[0]} is no option that is remembered. {suggestion(unknown[0], known)[:-1]}")
        return typed

    @classmethod
    def forgettable(cls) -> Collection[str]:
        return cls.remembers

    @property
    def topic(self) -> str:
        """What its settings are kept under: the start of the command that takes them."""
        return self.name

    @property
    def decided(self) -> set[str]:
        """The options that are given or to be forgotten."""
        return self.model_fields_set | {name.replace("-", "_") for name in self.forget}

    @abstractmethod
    def corpus_keys(self, lake: LakeView) -> list[CorpusKey]:
        """The corpora that it is about."""

    def settings(self) -> Settings:
        """Those of its options that differ from the defaults, in a form that holds in any working folder."""
        return self._settings_among(self.remembers)

    def _settings_among(self, names: Collection[str]) -> Settings:
        settings = self.model_dump(include=set(names), exclude_defaults=True)
        paths = {flag.key for flag in flags_of(type(self)) if flag.may_be_path} if settings else set()
        return {name: _absolute(value) if name in paths else value for name, value in settings.items()}

    def held(self, lake: LakeView) -> Iterable[tuple[CorpusKey, Settings]]:
        """What each corpus remembers, as far as it goes with the options that are given."""
        return ((key, self.reconciled(remembered(lake, key).get(self.topic, {}))) for key in self.corpus_keys(lake))

    def reconciled(self, settings: Settings) -> Settings:
        return settings

    def recall(self, lake: LakeView) -> list[Self]:
        """The job with the remembered settings that it leaves open: one for each group of corpora that agree."""
        decided, groups = self.decided, dict[str, Group]()
        for key, held in [] if self.reset else self.held(lake):
            settings = {name: value for name, value in held.items() if name not in decided}
            groups.setdefault(typed_flags(settings), Group(settings, [])).keys.append(key)
        if len(groups) > 1:
            return self.split(list(groups.values()))
        return [self.using(group) for group in groups.values()] or [self]

    def split(self, groups: Sequence[Group]) -> list[Self]:
        """One job for each group, if it can be split."""
        described = "; ".join(f"{typed_flags(each.settings) or 'none'} for {_names(each.keys)}" for each in groups[:3])
        raise UserError(
            f"The remembered settings are not the same for all of these files: {printable(described)}. "
            "Give those options, take them back with --forget, or give the files one at a time."
        )

    def using(self, group: Group) -> Self:
        if not (flags := typed_flags(group.settings)):
            return self
        note(printable(f"{self.topic}: using {flags}, as remembered for {_names(group.keys)}."))
        for name, value in group.settings.items():
            listed = value if isinstance(value, list) else [value]
            if gone := [path for path in listed if str(path).startswith("/") and not locate(str(path)).exists()]:
                flag = name.replace("_", "-")
                raise UserError(f"{gone[0]} is gone. Give --{flag} again, or --forget {flag}.")
        return self.with_options(group.settings)

    def with_options(self, options: Mapping[str, object]) -> Self:
        return cast("Self", build(self.name, {**self.given(type(self)), **options}))

    def other_topics(self, before: Mapping[str, Settings]) -> dict[str, Settings]:
        """The settings of other commands that it replaces, for a corpus that remembers that."""
        return {}

    def changes(self, lake: LakeView) -> Changes:
        """What its corpora are to remember. It says which settings it leaves unused."""
        own, changes, unused = self.settings(), {}, defaultdict[str, list[CorpusKey]](list)
        for key in self.corpus_keys(lake):
            before = remembered(lake, key)
            after = {self.topic: own} | self.other_topics(before)
            after = {topic: now for topic, now in after.items() if now or before.get(topic)}
            for topic, now in after.items():
                if lost := {name: value for name, value in before.get(topic, {}).items() if now.get(name) != value}:
                    unused[f"{topic}: not using {typed_flags(lost)}"].append(key)
            if after:
                changes[key] = after
        for text, keys in unused.items():
            note(printable(f"{text}, which {_names(keys)} had."))
        return changes


def without_items(settings: Settings, taken_back: Mapping[str, Collection[str]]) -> Settings:
    """For options that are lists: leaves out the items that are taken back."""
    return {
        name: [item for item in value if item not in taken_back.get(name, ())] if isinstance(value, list) else value
        for name, value in settings.items()
    }


def remembered(lake: LakeView, key: CorpusKey) -> dict[str, Settings]:
    """By topic. Where nothing is saved, as in a lake of an earlier release, it is what the results were made with."""
    if not (pairs := lake.get(PAIRS, key)):
        return {}
    saved = lake.state.settings.get(pairs.name, {})
    results: list[tuple[str, Any]] = [("check", lake.get(FAILURES, key)), ("dedup", lake.get(DUPLICATES, key))]
    results += [("score", scores) for scores in lake.all(SCORES, *key)]
    folder = Path.cwd()
    used = [_made_with(name, result.facts.flags, folder) for name, result in results if result and result.facts.flags]
    settings = dict(used) | saved
    return settings | {"ingest": read_with(pairs.facts.sources[-1], saved.get("ingest", {}))}


def settings_rows(lake: LakeView, keys: Iterable[CorpusKey]) -> list[tuple[str, str]]:
    """For `status`: the corpora that share a command's settings, and those."""
    groups = defaultdict[str, list[CorpusKey]](list)
    for key in keys:
        for topic, settings in remembered(lake, key).items():
            if settings:
                groups[f"{topic} {typed_flags(settings)}"].append(key)
    return [(_names(sharing), text) for text, sharing in groups.items()]


@cache
def _made_with(command: str, flags: str, _working_folder: Path) -> tuple[str, Settings]:
    """The flags may have relative paths."""
    job = cast("RememberingJob", parse_flags(job_named(command), shlex.split(flags)))
    return job.topic, job.settings()


def _absolute(value: Any) -> Any:
    """A model's name stays as it is."""
    if isinstance(value, list):
        return list(map(_absolute, value))
    return value if "://" in value or not locate(value).exists() else locate(value).path


def _names(keys: Iterable[CorpusKey]) -> str:
    return some_of(f"{key.corpus} ({key.lang_pair})" for key in keys)
