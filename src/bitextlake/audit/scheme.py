"""Label schemes: those in `conf`, and users' own."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from bitextlake.base.errors import UserError
from bitextlake.base.options import Options
from bitextlake.base.resources import conf, shipped
from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.yaml_files import read_yaml

_PAGE_KEYS = {"u", "c", "h"}
_PENDING = {"", "p", "pending"}

Code = Annotated[str, StringConstraints(pattern=r"^\w{1,20}$")]


class Answer(Options):
    label: Code | None = None
    title: str
    help: str = ""
    example: tuple[str, str] | None = None
    aliases: list[str] = Field([])
    key: Annotated[str, StringConstraints(pattern="^[a-z0-9]$")] | None = None

    @property
    def spellings(self) -> set[str]:
        return {name.casefold() for name in (self.label or "", self.title, *self.aliases)}


class Level(Options):
    question: str
    answers: list[Answer] = Field(min_length=2, max_length=9)

    @property
    def keys(self) -> list[str]:
        return [answer.key or str(number) for number, answer in enumerate(self.answers, 1)]


class Scheme(Options):
    instructions: str = ""
    levels: list[Level] = Field(min_length=1)
    flags: list[Answer] = Field([])
    good: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        codes = [code.casefold() for code in (*self.labels, *self.flag_labels)]
        if len(set(codes)) < len(codes) or "good" in codes:
            raise ValueError("each label must be unlike the others, and none may be `good`")
        if len(set().union(*(a.spellings for a in self.answers))) < sum(len(a.spellings) for a in self.answers):
            raise ValueError("two answers share a label, title or alias")
        if not set(self.good) < set(self.labels):
            raise ValueError("good must list some of the labels, but not all")
        if [sum(not a.label for a in level.answers) for level in self.levels] != [1] * (len(self.levels) - 1) + [0]:
            raise ValueError("each level but the last needs one answer without a label, which leads on")
        if not all(flag.label and flag.key for flag in self.flags):
            raise ValueError("a flag needs a label and a key")
        for keys in ([*level.keys, *(flag.key for flag in self.flags), *_PAGE_KEYS] for level in self.levels):
            if len(set(keys)) < len(keys):
                raise ValueError(f"a key is used twice. The page has {', '.join(sorted(_PAGE_KEYS))}")
        return self

    @property
    def answers(self) -> list[Answer]:
        return [answer for level in self.levels for answer in level.answers if answer.label]

    @property
    def labels(self) -> list[str]:
        return [str(answer.label) for answer in self.answers]

    @property
    def flag_labels(self) -> list[str]:
        return [str(flag.label) for flag in self.flags]

    def label_in(self, cell: str, where: str) -> str | None:
        """As people type it: by code or title, in any case. None for a row that is still to do."""
        text = " ".join(cell.split()).casefold().removesuffix(".0")
        if labels := [answer.label for answer in self.answers if text and text in answer.spellings]:
            return labels[0]
        if text in _PENDING:
            return None
        raise UserError(f"{where} has the unknown label {cell[:30]!r}. The labels are {', '.join(self.labels)}.")


def shipped_schemes() -> list[str]:
    return [name.removeprefix("scheme-") for name in shipped("conf", ".yaml") if name.startswith("scheme-")]


def load_scheme(name: str) -> Scheme:
    if name in shipped_schemes():
        return Scheme.model_validate(conf(f"scheme-{name}"))
    if not ((stat := locate(name).stat()) and stat.is_regular):
        raise UserError(f"{name} is neither a file nor a shipped scheme ({', '.join(shipped_schemes())}).")
    try:
        return Scheme.model_validate(read_yaml(name))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place, problem = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise UserError(f"{name} is not a scheme: {place and f'{place}: '}{problem}.") from None
