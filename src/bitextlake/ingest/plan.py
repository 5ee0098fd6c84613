"""Decides which inputs are new to a corpus, which have changed, and which it already holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from bitextlake.errors import UserError
from bitextlake.ingest.files import InputFile
from bitextlake.ingest.inputs import Input
from bitextlake.ingest.options import Mode
from bitextlake.lake.corpora import Corpus, Source, SourceFile
from bitextlake.lake.state import Key
from bitextlake.progress import note
from bitextlake.storage.locate import locate


@dataclass(frozen=True)
class Reading:
    """An input to read, and its place in a corpus. `names` are for the `file` columns."""

    key: Key
    ordinal: int
    names: list[str]
    input: Input


@dataclass(frozen=True)
class Plan:
    """The corpus will consist of `retained`, whose rows stay, and `readings`."""

    key: Key
    before: Corpus | None
    retained: list[Source]
    readings: list[Reading]


def plan_ingest(key: Key, before: Corpus | None, inputs: Sequence[Input], mode: Mode) -> Plan:
    """A file at a known path is that source, changed or not. So is a moved file with the same content."""
    known = before.sources if before else []
    by_paths = {tuple((file.path, file.part) for file in source.files): source for source in known}
    matches = [by_paths.pop(tuple((file.location.path, file.part) for file in found.files), None) for found in inputs]
    for index, found in enumerate(inputs):
        if not matches[index]:
            moved = next((paths for paths, source in by_paths.items() if _was_moved(found, source)), None)
            matches[index] = by_paths.pop(moved) if moved else None
    pairs = list(zip(inputs, matches, strict=True))

    if mode == "replace" and not (matches == known and all(old and _is_unchanged(new, old) for new, old in pairs)):
        known, pairs = [], [(found, None) for found in inputs]
    strangers = [new for new, old in pairs if not old]
    if known and strangers and mode == "same":
        raise UserError(
            f"The corpus {before} was read from {known[0].files[0].path}"
            f"{f' and {len(known) - 1} more' if len(known) > 1 else ''}, and "
            f"{strangers[0].files[0].location} is a different file. Give --append to add it to the corpus, "
            "--replace to replace the corpus, or another --corpus."
        )

    if known and mode == "same":
        _check_not_given(before, list(by_paths.values()), inputs)

    retained = {source.ordinal: source for source in known}
    taken = {file.name for source in known for file in source.files}
    readings, ordinal = [], len(known)
    for new, old in pairs:
        if not old:
            readings.append(Reading(key, ordinal, [_free_name(file, taken) for file in new.files], new))
            ordinal += 1
        elif _is_unchanged(new, old):
            files = [record(now, then.name, then.digest) for now, then in zip(new.files, old.files, strict=True)]
            retained[old.ordinal] = old.model_copy(update={"files": files})
        elif mode == "append":
            raise UserError(
                f"The corpus {before} already has {new.files[0].location}, whose content or options have since "
                "changed. Run without --append to read it in place of its old lines, or rename new content to add it."
            )
        elif new.settings["limit"] and not old.settings["limit"]:
            raise UserError(
                f"{before} was read whole. For a trial give another --corpus, or --replace to cut it short."
            )
        else:
            note(f"{old.files[0].name} or its options have changed, so it is read again.")
            readings.append(Reading(key, old.ordinal, [file.name for file in old.files], new))
            del retained[old.ordinal]

    profiles = {source.settings["profile"] for source in retained.values()}
    if inputs and profiles - {inputs[0].settings["profile"]}:
        raise UserError(
            f"The corpus {before} was normalised with --profile {profiles.pop()}. Use that profile, or give "
            "all its files with --replace."
        )
    return Plan(key, before, list(retained.values()), readings)


def record(file: InputFile, name: str, digest: str) -> SourceFile:
    return SourceFile(
        name=name, path=file.location.path, part=file.part, size=file.stat.size, stamp=file.stat.stamp, digest=digest
    )


def _same_content(new: Input, old: Source) -> bool:
    return len(new.files) == len(old.files) and all(
        (now.location.path, now.stat.stamp) == (then.path, then.stamp)
        or (now.stat.size == then.size and now.digest == then.digest)
        for now, then in zip(new.files, old.files, strict=True)
    )


def _check_not_given(corpus: Corpus | None, others: Sequence[Source], inputs: Sequence[Input]) -> None:
    """Sources that were not given stay. That is not what someone wants who took a bad file out of its folder."""
    folders = {file.location.parent for found in inputs for file in found.files}
    for file in (source.files[0] for source in others):
        if locate(file.path).parent in folders and not locate(file.path).exists():
            raise UserError(
                f"The corpus {corpus} also holds {file.path}, which is gone. Give --append to keep its lines, or "
                "--replace to drop them."
            )
    if others:
        note(f"{corpus} also holds {others[0].files[0].name}, which stays. --replace would drop what is not given.")


def _was_moved(new: Input, old: Source) -> bool:
    """Moved or copied under the same name, or renamed."""
    if [(file.part, file.stat.size) for file in new.files] != [(file.part, file.size) for file in old.files]:
        return False
    same_names = [file.name for file in new.files] == [file.name.rpartition("/")[2] for file in old.files]
    return (same_names or not any(locate(file.path).exists() for file in old.files)) and _same_content(new, old)


def _is_unchanged(new: Input, old: Source) -> bool:
    return new.settings == old.settings and _same_content(new, old)


def _free_name(file: InputFile, taken: set[str]) -> str:
    """The file's name, after as many of its folders as it takes to be unlike the names so far."""
    name, folders = file.name, file.folder.split("/")
    while name in taken and folders:
        name = f"{folders.pop()}/{name}"
    taken.add(name)
    return name
