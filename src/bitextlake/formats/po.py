"""gettext's PO. A line is an entry, or one plural form of it.

Babel parses each entry alone. Given the whole file it would merge entries, drop some, and stop at the first fault.
"""

import gettext
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, Self

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from bitextlake.base.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.compression import checked_encoding, transcoded
from bitextlake.formats.items import Entry
from bitextlake.formats.localisation import LocalisationReader
from bitextlake.formats.names import unpacked
from bitextlake.formats.reader import Hints, NoPairsError, Readable, Reason
from bitextlake.formats.variants import OTHER_LANGUAGES, Variants, variant_of
from bitextlake.text.lid.guess import clear_language

MAX_ENTRY_BYTES = 16 * 2**20
MAX_FORMS = 10

_SAMPLE_ENTRIES = 200
_STRINGS = r'(?:"(?:[^"\\\n]|\\[^\n0-7x])*+"\n)++'
# Babel takes off the first and last character of a string, whatever they are. So the shape is checked first.
_ENTRY = re.compile(
    rf"(?:#.*\n)*+(?:msgctxt {_STRINGS})?msgid {_STRINGS}"
    rf"(?:msgstr {_STRINGS}|msgid_plural {_STRINGS}(?:msgstr\[[0-9]\] {_STRINGS})++)"
)
_KEYWORD = re.compile(r"^(msg[a-z_]+(?:\[[0-9]\])?)[ \t]*(?=\")", re.MULTILINE)
_START = re.compile(rb'(?:\s*+#.*+\n)*+\s*+(?:msgctxt|msgid)[ \t]*"')
_CHARSET = re.compile(rb'"Content-Type:[^"\n]*charset=([\w-]+)', re.IGNORECASE)


@dataclass(frozen=True)
class PoReader(LocalisationReader):
    """`singular` is the plural form that is used for the number 1, if the language has one."""

    msgid_is_source: bool = True
    singular: int | None = 0

    name, title, extensions = "po", "PO", ("po",)

    @classmethod
    def recognises(cls, head: bytes) -> bool:
        return bool(_START.match(head)) and b"\nmsgstr" in head

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> Self:
        lines.head_lines(file)  # Refuses what is not lines of text.
        head = file.head()
        if b"msgid" not in head:
            raise UserError(f"{file.name} is not a gettext PO file: it has no msgid.")
        charset = None if hints.encoding else _CHARSET.search(head)
        is_declared = charset and charset[1] != b"CHARSET"  # A template's placeholder.
        encoding = checked_encoding(charset[1].decode(), file.name) if charset and is_declared else "utf-8"
        sample = transcoded(io.BytesIO(head[: head.rfind(b"\n") + 1]), encoding, file.name)
        messages = _first_messages(sample, file.name)
        header = _header(messages)
        reader = cls(Variants.among([], hints), encoding, singular=_singular(header.get("plural-forms", "")))
        reader.require_a_translation(file)
        codes = _languages(header, messages, file.name, hints)
        variants = Variants.among(codes, hints)
        if not (order := variants.choose(codes)):
            raise variants.other_languages(file.name)
        return replace(reader, variants=variants, msgid_is_source=order == (0, 1))

    def describe(self) -> str:
        order = "msgid and msgstr" if self.msgid_is_source else "msgstr and msgid"
        return f"gettext PO, with {self.variants.describe()} in {order}"

    def entries(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Entry]:
        parser = _EntryParser()
        for raw in _entries(transcoded(streams[0], self.encoding, names[0]), names[0]):
            message = parser.parse(raw)
            if isinstance(message, Reason) or not (message.id or message.context):
                yield Entry(raw, reason=message if isinstance(message, Reason) else Reason.HEADER)
                continue
            facts = {
                "context": message.context or "",
                "flags": ", ".join(sorted(message.flags)),
                "references": " ".join(f"{path}:{line}" if line else path for path, line in message.locations),
                "comments": " ".join([*message.user_comments, *message.auto_comments]),
            }
            for form, (msgid, msgstr) in enumerate(self._forms(message)):
                meta = {key: value for key, value in facts.items() if value}
                meta |= {"plural_form": str(form)} if message.pluralizable else {}
                src, tgt = (msgid, msgstr) if self.msgid_is_source else (msgstr, msgid)
                reason = Reason.UNTRANSLATED if not msgstr else Reason.FUZZY if message.fuzzy else Reason.NONE
                yield Entry(raw, src, tgt, meta or None, reason)

    def _forms(self, message: Message) -> list[tuple[str, str]]:
        if isinstance(message.id, str):
            return [(message.id, str(message.string))]
        texts = list(message.string or ())
        singular = self.singular if len(texts) > 1 else None
        return [(message.id[0 if form == singular else 1], text) for form, text in enumerate(texts)]


class _EntryParser(Catalog):
    """Stands in for the catalogue that Babel's parser fills, and keeps only the last message."""

    num_plurals = MAX_FORMS

    def __setitem__(self, _: Any, message: Message) -> None:
        self._message = message

    def parse(self, raw: bytes) -> Message | Reason:
        try:
            rows = [row.strip() for row in raw.decode().split("\n") if row.strip()]
        except UnicodeDecodeError:
            return Reason.ENCODING
        if all(row.startswith("#") for row in rows):
            return Reason.OBSOLETE
        entry = _KEYWORD.sub(r"\1 ", "".join(f"{row}\n" for row in rows if not row.startswith(("#~", "#-"))))
        forms = re.findall(r"^msgstr\[([0-9])\]", entry, re.MULTILINE)
        if not _ENTRY.fullmatch(entry) or forms != [str(form) for form in range(len(forms))]:
            return Reason.SYNTAX
        try:
            PoFileParser(self, abort_invalid=True).parse(entry.split("\n"))
        except PoFileError:
            return Reason.SYNTAX
        if forms:
            self._message.string = self._message.string[: len(forms)]  # type: ignore[index]
        return self._message


def _entries(text: BinaryIO, name: str) -> Iterator[bytes]:
    """Each entry with the comments above it. Its keywords tell where it ends, even if some of its lines are lost."""
    held: list[bytes] = []
    size, has_text, has_msgid, has_msgstr, after_blank = 0, False, False, False, False
    for row in (row for chunk in lines.chunks(text) for row in chunk[:-1].split(b"\n")):
        bare = row.strip()
        bare = bare if bare.startswith(b"#~|") else bare.removeprefix(b"#~").lstrip()
        is_msgid = bare.startswith(b"msgid") and not bare.startswith(b"msgid_")
        goes_on = bare.startswith((b'"', b"msgstr[")) and not bare.startswith(b"msgstr[0]")
        is_next = after_blank or bare.startswith((b"#", b"msg"))
        follows_whole_entry = has_msgstr and is_next and not goes_on
        follows_broken_entry = (has_msgid and is_msgid) or (
            has_text and after_blank and (is_msgid or bare.startswith((b"#", b"msgctxt")))
        )
        if bare and (follows_whole_entry or follows_broken_entry):
            yield b"\n".join(held).strip()
            held, size, has_text, has_msgid, has_msgstr = [], 0, False, False, False
        held.append(row)
        size += len(row) + 1
        if size > MAX_ENTRY_BYTES:
            raise UserError(f"{name} has an entry of over {MAX_ENTRY_BYTES >> 20} MiB, which is past the limit.")
        has_text |= bool(bare) and not bare.startswith(b"#")
        has_msgid |= is_msgid
        has_msgstr |= bare.startswith(b"msgstr")
        after_blank = not bare
    if has_text:
        yield b"\n".join(held).strip()


def _first_messages(text: BinaryIO, name: str) -> list[Message]:
    """The header, and some entries that are translated."""
    messages = (found for found in map(_EntryParser().parse, _entries(text, name)) if isinstance(found, Message))
    return list(itertools.islice((m for m in messages if m.string and not m.pluralizable), _SAMPLE_ENTRIES))


def _header(messages: list[Message]) -> dict[str, str]:
    text = next((str(message.string) for message in messages if not message.id), "")
    return {key.strip().lower(): value.strip() for key, _, value in (row.partition(":") for row in text.split("\n"))}


def _singular(plural_forms: str) -> int | None:
    """Arabic's first form is that for zero."""
    rule = re.search(r"\bplural\s*=([^;]+)", plural_forms)
    try:
        return int(gettext.c2py(rule[1].strip())(1)) if rule else 0
    except (ValueError, ArithmeticError):
        return 0


def _languages(header: dict[str, str], messages: list[Message], name: str, hints: Hints) -> tuple[str, str]:
    """Those of msgid and msgstr. The format does not state the first, which is English by custom."""
    langs = (hints.langs.source, hints.langs.target)
    texts = [message for message in messages if message.id]
    in_name = re.split(r"[.-](?![A-Z]{2}$|[A-Z][a-z]{3}$)", unpacked(name).rpartition(".")[0])[-1]
    target = header.get("language", "")
    if not variant_of(target):
        named = variant_of(in_name)
        # `app` and `web` are each the code of some language too.
        is_named = named and len(named.language) == 2
        target = in_name if is_named else clear_language([str(m.string) for m in texts], langs)
    if not variant_of(source := header.get("x-source-language", "")):
        is_english = (found := variant_of(target)) is not None and found.language == "en"
        source = "en" if "en" in langs and not is_english else clear_language([str(m.id) for m in texts], langs)
        if not source and is_english:
            raise NoPairsError(
                f"{name} translates into English, and does not say from what. Add X-Source-Language to its header.",
                OTHER_LANGUAGES,
            )
    source = source or "en"
    given = variant_of(source)
    return source, target or (langs[0] if given and hints.langs.own_code(given.language) == langs[1] else langs[1])
