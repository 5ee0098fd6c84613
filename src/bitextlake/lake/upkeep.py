"""Merges a table's small files, deletes those that it no longer uses, and keeps its log short."""

from collections import Counter
from typing import NamedTuple

from bitextlake.base.errors import ConflictError
from bitextlake.base.schema import schemas
from bitextlake.lake.damage import refuse
from bitextlake.lake.lake import Lake
from bitextlake.lake.resume import remove_old_rounds
from bitextlake.lake.scratch import remove_old_scratch
from bitextlake.lake.table_log import TableLog, is_spelled_as_by_delta_rs

MERGED_FILE_BYTES = 32 * 2**20

_ROW_GROUP_ROWS = 2**16
_DELETES_PER_COMMIT = 20_000


class Tidied(NamedTuple):
    merged_files: int
    deleted_files: int
    scratch_folders: int


def tidy(lake: Lake, retain_hours: int) -> Tidied:
    refuse(lake.find_damage())  # A restore may need the old files.
    merged = deleted = 0
    for name in (name for name in schemas() if lake.log(name).exists()):
        merged += merge_small_files(lake, name)
        deleted += delete_unused_files(lake, name, retain_hours)
        shorten_log(lake, name)
    seconds = retain_hours * 3600
    return Tidied(merged, deleted, remove_old_scratch(lake, seconds) + remove_old_rounds(lake, seconds))


def merge_small_files(lake: Lake, name: str) -> int:
    """Returns how many files were merged."""
    from deltalake import CommitProperties, WriterProperties  # noqa: PLC0415

    log, merged = lake.log(name), 0
    with lake.locked():
        for filters in _parts_to_merge(log):
            table = log.latest()
            version = table.version()
            try:
                with log.as_os_errors():
                    metrics = table.optimize.compact(
                        filters,
                        MERGED_FILE_BYTES,
                        writer_properties=WriterProperties(compression="ZSTD", max_row_group_size=_ROW_GROUP_ROWS),
                        # If the lock was lost and anything has been committed since, this must fail.
                        commit_properties=CommitProperties(max_commit_retries=0),
                    )
            except OSError:
                if not log.is_at(version):
                    raise ConflictError(f"Another run wrote to {name} while its files were merged.") from None
                raise
            merged += metrics["numFilesRemoved"]
    return merged


def delete_unused_files(lake: Lake, name: str, retain_hours: int) -> int:
    """Those that were replaced so long ago, or that a run staged then and never committed. Returns their number."""
    log, deleted = lake.log(name), 0

    def unused() -> list[str]:
        with log.as_os_errors():
            paths = log.latest().vacuum(retain_hours, dry_run=True, enforce_retention_duration=False, full=True)
        # delta-rs lists a replaced file until its entry in the log expires, also when it is long gone.
        stored = {file.path.removeprefix(f"{log.folder.path}/") for file, _ in log.folder.files()}
        checksums = ["{}{}.{}.crc".format(*path.rpartition("/")) for path in paths]  # Hadoop writes them.
        live = {log.location(file) for file in log.files()}
        return sorted(path for path in stored & {*paths, *checksums} if log.folder / path not in live)

    while count := lake.delete_files(name, lambda: unused()[:_DELETES_PER_COMMIT]):
        deleted += count
        if count < _DELETES_PER_COMMIT:
            break
    return deleted


def shorten_log(lake: Lake, name: str) -> None:
    """Readers start from the checkpoint, and entries that are older than Delta's 30 days go."""
    log = lake.log(name)
    with log.as_os_errors():
        table = log.latest()
        table.create_checkpoint()
        table.cleanup_metadata()


def _parts_to_merge(log: TableLog) -> list[list[tuple[str, str, str]] | None]:
    """The whole table, or filters that leave out the slices whose files delta-rs would fail to remove."""
    files = log.files()
    small = Counter(file.key for file in files if file.size < MERGED_FILE_BYTES)
    spared = {file.key for file in files if not is_spelled_as_by_delta_rs(file)}
    keys = [key for key, count in small.items() if count > 1 and key not in spared]
    if keys and not spared:
        return [None]
    return [[(name, "=", value) for name, value in zip(log.schema.partition_columns, key, strict=True)] for key in keys]
