"""Chooses the texts of one language in a file of WMT's, which may hold a source, references and outputs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bitextlake.base.errors import UserError
from bitextlake.base.languages import language, same_language
from bitextlake.formats.reader import Readable
from bitextlake.formats.segments import Segment, Side, counted_ids
from bitextlake.formats.wmt_markup import SGML, Version, parse_wmt

AS_SOURCE = ("source", "reference", "output", "")
AS_REFERENCE = ("reference", "source", "output", "")
AS_OUTPUT = ("output", "reference", "")


@dataclass(frozen=True)
class WmtSide(Side):
    """Of the `versions` that have a segment, it gives the `nth`.

    Translators may share out the documents, or translate only some. A segment that has fewer translations than
    others repeats its first, which adds nothing for an output to match.
    """

    versions: tuple[Version, ...]
    nth: int = 0

    @classmethod
    def for_file(cls, file: Readable, code: str, roles: Sequence[str]) -> Self:
        """The first of the `roles` that is in the language."""
        kind, held = parse_wmt(file)
        # The languages that SGML's headers state are often `any`, or those of the set that a file was copied from.
        if len({version.role for version in held}) == 1 and kind == SGML:
            return cls(file, tuple(sorted(held)))
        for role in roles:
            found = [each for each in held if each.role == role and _may_be_in(each, code, held)]
            if found:
                return cls(file, tuple(sorted(found)))
        has = ", ".join(sorted({f"{version.role} in {version.language or 'no stated language'}" for version in held}))
        raise UserError(f"{file.name} has no {roles[0]} in {code}. It has: {has}.")

    @property
    def format(self) -> str:
        return parse_wmt(self.file)[0]

    @property
    def title(self) -> str:
        names = ", ".join(version.name for version in self.versions if version.name not in ("", "ref"))
        return f"the {self.versions[0].role or 'segments'}{f' ({names[:100]})' if names else ''}"

    def describe(self) -> str:
        return f"{self.title} of {self.format}"

    def segments(self) -> Iterator[Segment]:
        for number, found in enumerate(self._by_id(), 1):
            chosen = found[self.nth if self.nth < len(found) else 0]
            others = {f"reference {at}": other.text for at, other in enumerate(found[1:], 2)}
            yield chosen._replace(number=number, meta={**chosen.meta, **others})

    def further_references(self) -> list[Self]:
        return [replace(self, nth=nth) for nth in range(1, max(map(len, self._by_id())))]

    def by_system(self) -> dict[str, Side]:
        """A side for each name, or one without a name if no segment comes twice."""
        if not self.further_references():
            return {"": self}
        return {version.name: replace(self, versions=(version,)) for version in self.versions}

    def _by_id(self) -> list[list[Segment]]:
        found, held = defaultdict(list), parse_wmt(self.file)[1]
        for segments in (held[version] for version in self.versions):
            for key, segment in zip(counted_ids(each.id for each in segments), segments, strict=True):
                found[key].append(segment)
        return [[segment for segment in each if segment.text] or each[:1] for each in found.values()]


def _may_be_in(version: Version, code: str, held: Iterable[Version]) -> bool:
    """A version that states no language is in the one that the versions of the other side do not state."""
    if stated := _language(version):
        return same_language(stated, code)
    is_source = version.role == "source"
    return all(_language(other) != code for other in held if (other.role == "source") != is_source)


def _language(version: Version) -> str | None:
    return None if version.language == "any" else language(version.language)
