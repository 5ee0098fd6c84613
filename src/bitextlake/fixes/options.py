"""The options that choose a corpus's fixes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction, has_language
from bitextlake.base.options import Assignments, Metavar, Names, Options, Paths
from bitextlake.engine.plugins import Plugin
from bitextlake.fixes.choice import FixChoice
from bitextlake.fixes.custom import ALL, Substitution, check_fix_name, rewrites_in
from bitextlake.fixes.fix import Use, shipped_fixes
from bitextlake.fixes.repairing import fix_for, names_of


class FixOptions(Options):
    profile: Literal["safe", "tatoeba"] = Field("safe", description="How to normalise the text.")
    fix: Annotated[Names, Metavar("FIX")] = Field(
        [], description=f"Also run these fixes: {', '.join(names_of(Use.ON_REQUEST, Use.IF_NEEDED))}."
    )
    no_fix: Annotated[Names, Metavar("FIX")] = Field([], description=f"Turn these default fixes off, or {ALL}.")
    fix_regex: Annotated[Assignments, Metavar("NAME=/PATTERN/NEW/")] = Field(
        {}, description="A fix of your own. A language code at its end limits it to that side."
    )
    fix_plugin: Paths = Field([], description="A Python file that defines fixes.")

    @model_validator(mode="after")
    def _names_fixes(self) -> Self:
        known = shipped_fixes()
        for name in (*self.fix, *(name for name in self.no_fix if name != ALL)):
            if name in self.fix_regex:
                raise ValueError(f"{name} is a fix of your own, which runs as long as --fix-regex has it")
            if name not in known:
                raise ValueError(f"there is no fix {name}. {suggestion(name, known).rstrip('.')}")
        for name in self.fix:
            if name in self.no_fix:
                raise ValueError(f"{name} is in both --fix and --no-fix")
            if known[name].opposite in self.fix:
                raise ValueError(f"the fixes {name} and {known[name].opposite} undo each other")
        for name, text in self.fix_regex.items():
            check_fix_name(name)
            Substitution.parse(text)
        return self

    def fix_choice(self, langs: Direction) -> FixChoice:
        """Reads the plug-ins. Refuses a fix that is for neither language."""
        substitutions = {name: Substitution.parse(text) for name, text in self.fix_regex.items()}
        idle = [name for name in self.fix if not any(any(fix_for(name, code).signs()) for code in langs.codes)]
        limited = {name: each.language for name, each in substitutions.items() if each.language}
        idle += [name for name, code in limited.items() if not has_language(str(langs), code)]
        if idle:
            raise UserError(f"The fix {idle[0]} is for neither language of {langs}.")
        plugins = tuple(map(Plugin.read, self.fix_plugin))
        own = [*substitutions, *(name for plugin in plugins for name in rewrites_in(plugin))]
        if len(set(own)) < len(own):
            raise UserError("Two of your own fixes have the same name.")
        always, if_needed = self._defaults(Use.ALWAYS), self._defaults(Use.IF_NEEDED)
        return FixChoice(self.profile, (*always, *self.fix), if_needed, tuple(substitutions.items()), plugins)

    def _defaults(self, use: Use) -> tuple[str, ...]:
        """Those that neither option names."""
        has_defaults = self.profile == "safe" and ALL not in self.no_fix
        return tuple(name for name in names_of(use) if has_defaults and name not in (*self.fix, *self.no_fix))
