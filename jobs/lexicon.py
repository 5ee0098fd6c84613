"""`bitextlake lexicon`"""

from typing import Annotated, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import CorpusNames, Label, Langs, Metavar, PathText
from bitextlake.corpus.corpora import select_corpora
from bitextlake.lake import LakeView, Runner
from bitextlake.scoring.lexicons.imports import Resources
from bitextlake.scoring.lexicons.making import DEFAULT_SAMPLE, NewLexicon
from bitextlake.scoring.lexicons.store import describe, find_lexicon, warn_if_weak

Folder = Annotated[PathText, Metavar("FOLDER")]


class MakeLexicon(Job):
    """Learn or import the dictionaries, word lists and weights that LEXACC needs.

    Each result is a new version, and earlier ones stay. With a dictionary and --corpus,
    the corpora give only what the files lack.
    """

    name = "lexicon"
    reads = ("pairs", "failures", "duplicates")
    writes = ("lexicons",)

    langs: Langs = Field(description="The language pair.")
    corpus: CorpusNames = Field(
        [], description="The corpora to learn from. By default all that were ingested, unless you import."
    )
    label: Label | None = Field(None, description="A name that --lexicon accepts in place of the version's number.")
    sample: int = Field(DEFAULT_SAMPLE, ge=1000, le=5_000_000, description="Learn from at most this many pairs.")
    seed: int = Field(0, ge=0, lt=2**63, description="The seed of the sample.")
    dic: Folder | None = Field(None, description="Import the 2012 program's dict folder, with files such as en_de.")
    res: Folder | None = Field(None, description="Import its res folder: stop words, endings and weights.")
    forward: PathText | None = Field(None, description="Import a Bicleaner, Moses or GIZA table of p(target|source).")
    backward: PathText | None = Field(None, description="The table of p(source|target) that goes with it.")

    @model_validator(mode="after")
    def _has_both_directions(self) -> Self:
        if bool(self.forward) != bool(self.backward) or (self.dic and self.forward):
            raise ValueError("give either --dic, or both --forward and --backward")
        if self.res and not (self.dic or self.forward):
            raise ValueError("--res goes with a dictionary: give --dic, or --forward and --backward")
        return self

    def preflight(self, lake: LakeView) -> None:
        self._resources()

    def run(self, runner: Runner) -> Outcome:
        lang_pair, resources = self.langs.lang_pair, self._resources()
        corpora = select_corpora(runner.lake, lang_pair, self.corpus) if self.corpus or not resources else []
        if not self.corpus:  # A mined corpus holds false pairs, and would change with each new lexicon.
            corpora = [corpus for corpus in corpora if corpus.made_by != "mine"] or corpora
        if not (new := runner.make(NewLexicon(lang_pair, corpora, resources, self.label, self.sample, self.seed))):
            return Outcome(describe(find_lexicon(runner.lake, lang_pair, self.label)), skipped=True)

        [lexicon] = new
        warn_if_weak(lexicon)
        return Outcome(describe(lexicon), {"version": int(lexicon.key.version), "entries": lexicon.facts.entries})

    def _resources(self) -> Resources | None:
        given = [path for path in (self.forward, self.backward) if path]
        return Resources.find(self.langs, self.dic, given, self.res) if self.dic or given else None


if __name__ == "__main__":
    submit(MakeLexicon)
