"""Rules on what programs and wikis leave in a corpus."""

from typing import Any

from bitextlake.checks.rule import Rule


class Placeholders(Rule):
    name, place = "placeholders", 64
    meaning = "The sides have different placeholders for a program to fill in."

    def fails(self, pairs: Any) -> Any:
        return pairs["placeholders_differ"]


class SoftwareString(Rule):
    name, place = "software_string", 72
    meaning = "A side is a program's setting, identifier, key or format, and not language."

    def fails(self, pairs: Any) -> Any:
        return pairs["debris"] == "software"


class WikiDebris(Rule):
    name, place = "wiki_debris", 74
    meaning = "A side holds pieces of a wiki's source."

    def fails(self, pairs: Any) -> Any:
        return pairs["debris"] == "wiki"
