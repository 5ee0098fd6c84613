"""The options that name an audit."""

from pydantic import Field

from bitextlake.base.options import Label, Langs, Options

SCHEME_HELP = "paper, cceval, paracrawl, or a YAML file of your own."


class AuditScope(Options):
    audit: Label | None = Field(None, description="The audit's name. It may be left out if there is only one.")
    langs: Langs | None = Field(None, description="Only this language pair, in either direction.")

    @property
    def lang_pair(self) -> str | None:
        return self.langs.lang_pair if self.langs else None
