"""Puts the sections together as one page."""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from babel import Locale, UnknownLocaleError
from jinja2 import Environment, PackageLoader, StrictUndefined

from bitextlake.lake.corpora import Corpus
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import fingerprint
from bitextlake.report import sections
from bitextlake.report.section import Section, Subject
from bitextlake.spark.session import fit_to
from bitextlake.storage.location import Location

VERSION = 1

_NOT_SHOWN = ("exclusions", "lexicons", "scores")


def is_current(file: Location, lake: Lake, corpora: Sequence[Corpus]) -> bool:
    """Whether the file is the report that would be written now. A report carries its own fingerprint."""
    if not file.exists():
        return False
    with file.open() as stream:
        return _fingerprint(lake, corpora).encode() in stream.read(1000)


def render(lake: Lake, corpora: Sequence[Corpus]) -> str:
    """Templates escape every value, and the page's own policy forbids scripts and requests."""
    fit_to(sum(corpus.pairs for corpus in corpora))
    subject = Subject(lake, corpora)
    found: dict[str, Section] = {
        module.name: import_module(f"{sections.__name__}.{module.name}").SECTION
        for module in pkgutil.iter_modules(sections.__path__)
    }
    parts = [
        {"name": name, "title": section.title, "facts": facts}
        for name, section in sorted(found.items(), key=lambda item: item[1].order)
        if (facts := section.gather(subject))
    ]
    environment = Environment(loader=PackageLoader("bitextlake.report"), autoescape=True, undefined=StrictUndefined)
    environment.globals["direction"] = _direction
    environment.filters["n"] = "{:,}".format
    environment.filters["percent_of"] = lambda part, whole: f"{100 * part / max(whole, 1):.1f}%"
    values = {"subject": subject, "version": version("bitextlake"), "fingerprint": _fingerprint(lake, corpora)}
    return environment.get_template("page.html").render(parts=parts, **values)


def _direction(code: str) -> str:
    """A sentence of a right-to-left language may well start with a Latin name, which misleads `auto`."""
    try:
        return "rtl" if Locale.parse(code).text_direction == "rtl" else "auto"
    except UnknownLocaleError:
        return "auto"


def _fingerprint(lake: Lake, corpora: Sequence[Corpus]) -> str:
    lang_pairs = {corpus.lang_pair for corpus in corpora}
    slices = [made for made in lake.state.slices.values() if made.key[0] in lang_pairs and made.table not in _NOT_SHOWN]
    return fingerprint(VERSION, version("bitextlake"), list(map(str, corpora)), {s.name: s.fingerprint for s in slices})
