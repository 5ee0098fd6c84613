"""`bitextlake remove`"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.options import CorpusName, Label, Langs, Metavar, one_language_for_mono
from bitextlake.base.progress import note

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.audit.audits import Audit
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord


class Remove(Job):
    """Take a corpus, test set, pool, system or audit out of the lake, with what came from it.

    Overlap and exports that rested on it become stale. Input files, exported files
    and reports are not touched. `maintain` frees the space.
    """

    name = "remove"
    recorded = True

    langs: Langs = Field(description="Its language pair, in either direction.")
    corpus: CorpusName | None = Field(None, description="The name of a corpus, test set or pool.")
    role: Literal["train", "test", "mono"] = Field(
        "train", description="Whether that is a corpus, a test set, or a pool in a language of --langs."
    )
    system: Annotated[str, Metavar("NAME")] | None = Field(
        None, description="The name of a system. Only its model and scores in the direction of --langs go."
    )
    audit: Label | None = Field(None, description="The name of an audit. Its labels go with it.")
    cascade: bool = Field(False, description="Also remove the systems, audits and exported sets that hold its text.")

    _takes_one_language = model_validator(mode="before")(one_language_for_mono)

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if sum(map(bool, (self.corpus, self.system, self.audit))) != 1:
            raise ValueError("give one of --corpus, --system and --audit")
        return self

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.audit.audits import select_audits
        from bitextlake.corpus.corpora import require_lake

        lake = runner.store
        require_lake(lake)
        if self.audit:
            [audit] = select_audits(lake, self.audit, self.langs.lang_pair)
            _remove(lake, lambda _: False, [audit])
            return Outcome(f"The audit {audit} is removed.")
        return self._system(lake) if self.system else self._pool(lake) if self.role == "mono" else self._corpus(lake)

    def _system(self, lake: "Lake") -> Outcome:
        held = {system for made in lake.state.slices.values() if (system := _system_of(made))}
        if (wanted := (str(self.system), str(self.langs))) not in held:
            known = suggestion(wanted[0], sorted(name for name, direction in held if direction == wanted[1]))
            raise UserError(f"The lake holds no {self.langs} system named {self.system}. {known}")
        lake.remove(lambda made: _system_of(made) == wanted)
        return Outcome(f"{self.system} ({self.langs}) is removed.")

    def _pool(self, lake: "Lake") -> Outcome:
        from bitextlake.curation.ingest.pool import find_pool

        codes = [
            code
            for code in (self.langs.source, self.langs.target)
            if lake.state.get("monolingual", (code, str(self.corpus)))
        ]
        if len(set(codes)) > 1:
            raise UserError(f"There is a pool named {self.corpus} in both languages. Give --langs with one.")
        pool = find_pool(lake, (codes or [self.langs.source])[0], str(self.corpus))
        systems = {m.key[1:] for m in lake.state.of_table("systems") if pool.name in m.made_from}
        built = [
            m for m in lake.state.of_table("candidates") if (m.key[2].split("-")[0], m.details["pool"]) == pool.key
        ]
        exported = [f"the exported set {made.key[1]}" for made in built if made.name in lake.state.files.handouts]
        self._check_holders([*exported, *(f"the system {name}" for name, _ in sorted(systems))])
        lake.remove(lambda made: made in built or pool.name in (made.name, *made.inputs) or _system_of(made) in systems)
        return Outcome(f"The pool {self.corpus} is removed, with the sets that were drawn from it.")

    def _corpus(self, lake: "Lake") -> Outcome:
        """A built set outlives the test set that was imported for it, so that it can be imported again."""
        from bitextlake.audit.audits import all_audits
        from bitextlake.corpus.corpora import select_corpora, select_testsets

        name, lang_pair, is_test = str(self.corpus), self.langs.lang_pair, self.role == "test"
        [corpus] = select_testsets(lake, name, lang_pair) if is_test else select_corpora(lake, lang_pair, [name])
        trained = [made for made in lake.state.of_table("systems") if made.key[0] == lang_pair and not is_test]
        systems = {
            made.key[1:]
            for made in trained
            if name in made.details["corpora"] or corpus.slice_in("collections") in made.made_from
        }
        audits = [a for a in all_audits(lake) if a.lang_pair == lang_pair and (a.facts.population == "test") == is_test]
        for audit in (a for a in audits if name in a.facts.corpora and len(a.facts.corpora) > 1):
            note(f"The audit {audit} has other corpora's labels too, so it stays, with its sample of {name}.")
        audits = [audit for audit in audits if list(audit.facts.corpora) == [name]]
        self._check_holders(
            [*(f"the audit {a.name}" for a in audits), *(f"the system {s}" for s, _ in sorted(systems))]
        )
        wanted = {"lang_pair": lang_pair, "testset" if is_test else "corpus": name}.items()
        _remove(
            lake,
            lambda m: (wanted <= m.columns.items() and m.table != "candidates") or _system_of(m) in systems,
            audits,
        )
        return Outcome(f"{corpus} is removed.", {"lines": corpus.lines})

    def _check_holders(self, holders: list[str]) -> None:
        if holders and not self.cascade:
            raise UserError(
                f"Text of {self.corpus} is also in {', '.join(holders)}. Give --cascade to remove all that."
            )


def _remove(lake: "Lake", chosen: Callable[["SliceRecord"], bool], audits: list["Audit"]) -> None:
    keys = {audit.key for audit in audits}
    lake.remove(lambda made: chosen(made) or ("audit" in made.columns and made.key[:2] in keys))
    for audit in audits:
        audit.folder(lake).delete()


def _system_of(made: "SliceRecord") -> tuple[str, str] | None:
    return (made.columns["system"], made.columns["direction"]) if "system" in made.columns else None


if __name__ == "__main__":
    submit(Remove)
