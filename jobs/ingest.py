"""`bitextlake ingest`"""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from bitextlake.errors import UserError
from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import CorpusName, Paths
from bitextlake.ingest.options import InputOptions
from bitextlake.progress import note

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.ingest.inputs import Input
    from bitextlake.lake.lake import Lake


class Ingest(InputOptions, Job):
    """Read and normalise a corpus, or register a test set.

    Every line ends as a row of pairs or of rejects. A file that has changed since
    it was ingested is read again.
    """

    name = "ingest"
    writes = ("pairs", "rejects", "testsets")

    corpus: CorpusName | None = Field(None, description="The name of the corpus. Needed without --corpus-per-file.")
    role: Literal["train", "test"] = Field(
        "train", description="A test set is stored as published, and kept out of exports."
    )
    reference: Paths = Field([], description="For a test set: a further reference, beside --tgt.")

    @model_validator(mode="after")
    def _is_named_once(self) -> Self:
        if bool(self.corpus) == self.corpus_per_file:
            raise ValueError("give either --corpus NAME or --corpus-per-file")
        if self.role == "test" and (self.append or self.sync or self.limit):
            raise ValueError("a test set is one whole input, so --append, --sync and --limit do not apply")
        if self.reference and not (self.role == "test" and self.src and self.corpus):
            raise ValueError("--reference goes with --role test, --corpus, --src and --tgt")
        if len({self.tgt, *self.reference}) <= len(self.reference):
            raise ValueError("a reference is given twice")
        return self

    def awaits(self, lake: "Lake") -> set[str]:
        from bitextlake.lake.corpora import find_corpus

        is_new = self.sync and not find_corpus(lake, (self.langs.lang_pair, self.corpus or ""))
        return {self.corpus or ""} if is_new and not any(self._inputs().values()) else set()

    def preflight(self, lake: "Lake") -> None:
        self._inputs()

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.display import printable
        from bitextlake.ingest.inputs import find_inputs
        from bitextlake.ingest.load import load
        from bitextlake.ingest.plan import plan_ingest
        from bitextlake.ingest.testsets import Registration, register
        from bitextlake.lake.corpora import Corpus, find_corpus
        from bitextlake.lake.state import slice_name
        from bitextlake.lake.summary import rejects_phrase

        lake, table = runner.lake, "testsets" if self.role == "test" else "pairs"
        inputs = {(self.langs.lang_pair, name): sources for name, sources in self._inputs().items()}
        inputs = {key: sources for key, sources in inputs.items() if sources or find_corpus(lake, key)}
        if self.role == "test":
            skipped = not register(lake, [Registration(key, sources, self.mode) for key, sources in inputs.items()])
        else:
            plans = [plan_ingest(key, find_corpus(lake, key), sources, self.mode) for key, sources in inputs.items()]
            skipped = not any(plan.readings for plan in plans)
            for line in [] if skipped else find_inputs(self).report():
                note(printable(line))
            load(lake, plans)
            runner.touch(list(inputs))

        corpora = [Corpus.of(lake.state.slices[slice_name(table, key)]) for key in inputs]
        counts = {"read": sum(c.lines for c in corpora), "pairs": sum(c.pairs for c in corpora)}
        counts["rejected"] = counts["read"] - counts["pairs"]
        if bad := sum(corpus.rejected["encoding"] for corpus in corpora):
            note(f"{bad:,} lines are not valid UTF-8. For a file in another encoding, give --encoding cp1252, say.")
        if self.role == "test":
            lines = [
                f"{c}: a test set of {c.lines:,} lines. Exports leave out the pairs that match it." for c in corpora
            ]
        else:
            lines = [f"{c}: {c.lines:,} lines read, {c.pairs:,} pairs, {rejects_phrase(c)}." for c in corpora]
        return Outcome("\n".join(lines), counts, skipped)

    def _inputs(self) -> dict[str, list["Input"]]:
        from bitextlake.ingest.inputs import find_inputs

        found = find_inputs(self)
        if self.corpus and self.role == "test" and len(found.sources) > 1:
            raise UserError(f"A test set is one input, and these are {len(found.sources)}. Give --corpus-per-file.")
        further = [find_inputs(self.model_copy(update={"tgt": file})).sources[0] for file in self.reference]
        return {self.corpus: found.sources + further} if self.corpus else found.by_corpus()


if __name__ == "__main__":
    Ingest.main()
