"""`bitextlake remove`"""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from bitextlake.errors import UserError, suggestion
from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import CorpusName, Langs, Metavar

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.state import Slice


class Remove(Job):
    """Take a corpus, a test set, a pool or a system out of the lake, with all that came from it.

    Overlap and exports that rested on it become stale. Input files, exported files
    and reports are not touched. `maintain` frees the space.
    """

    name = "remove"
    recorded = True

    langs: Langs = Field(description="Its language pair, in either direction.")
    corpus: CorpusName | None = Field(None, description="The name of a corpus, test set or pool.")
    role: Literal["train", "test", "mono"] = Field(
        "train", description="Whether that is a corpus, a test set, or a pool in the first language of --langs."
    )
    system: Annotated[str, Metavar("NAME")] | None = Field(
        None, description="The name of a system. Only its model and scores in the direction of --langs go."
    )
    cascade: bool = Field(False, description="Also remove systems that were trained on it, or exported sets from it.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.corpus) == bool(self.system):
            raise ValueError("give either --corpus or --system")
        return self

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.corpora import require_lake, select_corpora, select_testsets
        from bitextlake.testsets.pool import find_pool

        lake, lang_pair = runner.lake, self.langs.lang_pair
        if self.system:
            require_lake(lake)
            held = {system for made in lake.state.slices.values() if (system := _system_of(made))}
            if (self.system, str(self.langs)) not in held:
                known = suggestion(
                    self.system, sorted(name for name, direction in held if direction == str(self.langs))
                )
                raise UserError(f"The lake holds no {self.langs} system named {self.system}. {known}")
            lake.remove(lambda made: _system_of(made) == (self.system, str(self.langs)))
            return Outcome(f"{self.system} ({self.langs}) is removed.")

        name, is_test = str(self.corpus), self.role == "test"
        if self.role == "mono":
            pool = find_pool(lake, self.langs.source, name)
            built = [
                m for m in lake.state.of_table("candidates") if (m.key[2].split("-")[0], m.details["pool"]) == pool.key
            ]
            if not self.cascade and (exported := [made.key[1] for made in built if made.details["exported"]]):
                raise UserError(
                    f"{exported[0]} is from this pool, and went to translators. Give --cascade to remove it too."
                )
            lake.remove(lambda made: made in built or pool.name in (made.name, *made.inputs))
            return Outcome(f"The pool {name} is removed, with the sets that were drawn from it.")
        [corpus] = select_testsets(lake, name, lang_pair) if is_test else select_corpora(lake, lang_pair, [name])
        trained = [made for made in lake.state.of_table("systems") if made.key[0] == lang_pair and not is_test]
        systems = {made.key[1:] for made in trained if name in made.details["corpora"]}
        if systems and not self.cascade:
            names = ", ".join(sorted({system for system, _ in systems}))
            raise UserError(f"These systems hold the text of {corpus}: {names}. Give --cascade to remove them too.")
        wanted = {"lang_pair": lang_pair, "testset" if is_test else "corpus": name}
        lake.remove(
            lambda made: (
                (wanted.items() <= made.columns.items() and made.table != "candidates") or _system_of(made) in systems
            )
        )
        return Outcome(f"{corpus} is removed.", {"lines": corpus.lines})


def _system_of(made: "Slice") -> tuple[str, str] | None:
    return (made.columns["system"], made.columns["direction"]) if "system" in made.columns else None


if __name__ == "__main__":
    Remove.main()
