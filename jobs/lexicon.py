"""`bitextlake lexicon`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import CorpusNames, Label, Langs, Metavar, PathText
from bitextlake.base.progress import note

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.lake.lake import Lake
    from bitextlake.methods.lexicon.lexicon import Lexicon
    from bitextlake.scoring.lexicons.imports import Resources

VERSION = 1
GOOD_AUC = 0.95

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
    sample: int = Field(200_000, ge=1000, le=5_000_000, description="Learn from at most this many pairs.")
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

    def preflight(self, lake: "Lake") -> None:
        self._resources()

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.fingerprints import fingerprint
        from bitextlake.corpus.corpora import select_corpora
        from bitextlake.corpus.verdicts import refuse_stale
        from bitextlake.scoring.lexicons.store import ENOUGH_PAIRS, describe, save_lexicon, versions

        lake, lang_pair, resources = runner.store, self.langs.lang_pair, self._resources()
        corpora = select_corpora(lake, lang_pair, self.corpus) if self.corpus or not resources else []
        if not self.corpus:  # A mined corpus holds false pairs, and would change with each new lexicon.
            corpora = [corpus for corpus in corpora if corpus.made_by != "mine"] or corpora
        refuse_stale(lake.state, corpora, but=["dedup", "score"])
        inputs = {name: lake.state.fingerprint_of(name) for name in _inputs(lake, corpora)}
        settings = (self.sample, self.seed) if corpora else ()
        made_from = fingerprint(VERSION, list(inputs.items()), settings, resources and resources.digests())
        latest = versions(lake.state, lang_pair, self.label)[-1:]
        if latest and latest[0].fingerprint == made_from:
            return Outcome(describe(latest[0]), skipped=True)

        lexicon, details = self._make(lake, corpora, resources)
        details |= {"label": self.label, "corpora": [corpus.name for corpus in corpora], "inputs": inputs}
        details |= {"imported": bool(resources), "entries": sum(len(side.translations) for side in lexicon)}
        made = save_lexicon(lake, lang_pair, lexicon, made_from, details)
        if not resources and details["pairs"] < ENOUGH_PAIRS:
            note(f"{details['pairs']:,} pairs leave many words unknown. A good lexicon needs {ENOUGH_PAIRS:,} or more.")
        if details.get("auc", 1) < GOOD_AUC:
            note("The AUC is low: either many of the pairs are misaligned, or the lexicon is weak.")
        return Outcome(describe(made), {"version": int(made.key[1]), "entries": details["entries"]})

    def _resources(self) -> "Resources | None":
        from bitextlake.scoring.lexicons.imports import Resources

        given = [path for path in (self.forward, self.backward) if path]
        return Resources.find(self.langs, self.dic, given, self.res) if self.dic or given else None

    def _make(
        self, lake: "Lake", corpora: Sequence["Corpus"], resources: "Resources | None"
    ) -> tuple["Lexicon", dict[str, Any]]:
        from bitextlake.corpus.numbering import Numbering
        from bitextlake.engine.session import size_session
        from bitextlake.lake.scratch import scratch_space
        from bitextlake.methods.lexicon.learning import completed, learn_lexicon, training_sample

        imported = resources.read() if resources else None
        if imported and not corpora:
            return imported if self.res else completed(imported), {}
        size, numbering = sum(corpus.pairs for corpus in corpora), Numbering(corpora)
        slices = [made for name in _inputs(lake, corpora) if (made := lake.state.slices.get(name))]
        size_session(size)
        pairs, *dropped = (
            numbering.number(lake.read(table, [made.key for made in slices if made.table == table]))
            for table in self.reads
        )
        for rows in dropped:
            pairs = pairs.join(rows.select("id"), "id", "anti")
        with scratch_space(lake) as scratch:
            pairs, count = training_sample(pairs, self.sample, self.seed, scratch.checkpoint)
            size_session(count * 20)
            return learn_lexicon(pairs, count, self.langs.lang_pair.split("-"), self.seed, imported, scratch.checkpoint)


def _inputs(lake: "Lake", corpora: Sequence["Corpus"]) -> list[str]:
    """Duplicates that were chosen by a score are ignored, since that score may come from the lexicon."""
    names = []
    for corpus in corpora:
        duplicates = lake.state.get("duplicates", corpus.key)
        names += [corpus.slice_in("pairs"), corpus.slice_in("failures")]
        if duplicates and not duplicates.stale and not any(name.startswith("scores/") for name in duplicates.inputs):
            names.append(duplicates.name)
    return names


if __name__ == "__main__":
    submit(MakeLexicon)
