"""The options of `check`, shared with `curate`."""

import re
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from bitextlake.base.errors import suggestion
from bitextlake.base.options import Metavar, Names, Options, Paths, PathText
from bitextlake.checks.rules import BLOCK_LIST_RULE, RULES

RULE_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
Share = Annotated[float, Field(ge=0, le=1)]


class CheckOptions(Options):
    lid_model: Annotated[PathText, Metavar("MODEL")] | None = Field(
        None, description="A fastText model in place of CLD2: a file, a hub name, lid.176, glotlid, openlid or nllb."
    )
    skip: Annotated[Names, Metavar("RULE")] = Field([], description="Turn these rules off.")
    enable: Annotated[Names, Metavar("RULE")] = Field([], description="Turn on rules that are off by default.")
    min_letters: int = Field(16, ge=16, description="The language of a side with fewer letters does not count.")
    min_language_share: Share = Field(0.7, description="A mixed side fails below this share of its language.")
    max_copied: Share = Field(0.6, description="A pair is untranslated from this share of common 5-grams.")
    max_chars: int = Field(1000, ge=1, description="The longest side, in characters.")
    max_length_ratio: float = Field(1.7, gt=1, description="How many times longer or shorter than usual a side may be.")
    max_url_share: Share = Field(0.5, description="The most of a side that may be web and mail addresses.")
    min_letter_share: Share = Field(0.5, description="The least of a side that must be letters.")
    max_list_density: Share = Field(0.07, description="The most list items per letter.")
    max_repeated: Share = Field(0.5, description="The most of a side that may repeat itself.")
    block_list: Paths = Field([], description="A file of words and phrases, one on each line, that fail a pair.")
    rules: Annotated[dict[str, str], Metavar("NAME=CONDITION")] = Field(
        {}, description="A rule of your own: a SQL condition on pairs and checks that is true of a failing pair."
    )
    plugins: Paths = Field([], description="A Python file that defines rules.")

    @field_validator("rules", mode="before")
    @classmethod
    def _from_assignments(cls, rules: object) -> object:
        if not isinstance(rules, list):
            return rules
        named = {name.strip(): condition for name, _, condition in (str(rule).partition("=") for rule in rules)}
        if len(named) < len(rules):
            raise ValueError("two rules have the same name")
        return named

    @model_validator(mode="after")
    def _names_rules(self) -> Self:
        for name in (*self.skip, *self.enable):
            if name not in RULES:
                raise ValueError(f"there is no rule {name}. {suggestion(name, RULES).rstrip('.')}")
        if both := set(self.skip) & set(self.enable):
            raise ValueError(f"{both.pop()} is in both --skip and --enable")
        for name, condition in self.rules.items():
            check_rule_name(name)
            if not condition.strip():
                raise ValueError(f"the rule {name} has no condition. Give NAME=CONDITION")
        return self

    @property
    def built_in_rules(self) -> list[str]:
        return [name for name, rule in RULES.items() if (rule.default or name in self.enable) and name not in self.skip]


def check_rule_name(name: str) -> None:
    if not RULE_NAME.fullmatch(name):
        raise ValueError(f"{name[:70]!r} cannot name a rule. Use lower-case letters, digits and underscores")
    if name in (*RULES, BLOCK_LIST_RULE) or name.endswith("_duplicate"):
        raise ValueError(f"{name} is the name of a built-in reason")
