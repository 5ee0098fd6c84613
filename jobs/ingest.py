"""`bitextlake ingest`"""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, Paths, one_language_for_mono
from bitextlake.base.progress import note
from bitextlake.curation.ingest.options import InputOptions, PoolOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.curation.ingest.inputs import Input, Inputs
    from bitextlake.lake.lake import Lake


_FOR_MONO = {"lake", "role", "langs", "corpus", "files", "tgt_col", "format", "encoding", "replace"}


class Ingest(InputOptions, Job):
    """Read and normalise a corpus or monolingual text, or register a test set.

    Every line of a corpus ends as a row of pairs or of rejects. A file that has
    changed since it was ingested is read again. A dataset's validation and test
    files become test sets.
    """

    name = "ingest"
    writes = ("pairs", "rejects", "testsets", "test_segments", "monolingual")

    corpus: CorpusName | None = Field(None, description="The name of the corpus. Needed without --corpus-per-file.")
    role: Literal["train", "test", "mono"] = Field(
        "train",
        description="A test set is stored as published, and kept out of exports. Monolingual text is in the one "
        "language of --langs, or in the second of two.",
    )
    reference: Paths = Field([], description="For a test set: a further reference, beside --tgt.")

    _takes_one_language = model_validator(mode="before")(one_language_for_mono)

    @model_validator(mode="after")
    def _is_named_once(self) -> Self:
        if bool(self.corpus) == self.corpus_per_file:
            raise ValueError("give either --corpus NAME or --corpus-per-file")
        if self.role == "mono":
            for name in sorted(self.model_fields_set - _FOR_MONO):
                raise ValueError(f"--{name.replace('_', '-')} does not apply to --role mono")
            self._pool_options()
        if self.role == "test" and (self.append or self.sync or self.limit):
            raise ValueError("a test set is one whole input, so --append, --sync and --limit do not apply")
        if self.reference and not (self.role == "test" and self.src and self.corpus):
            raise ValueError("--reference goes with --role test, --corpus, --src and --tgt")
        if len({self.tgt, *self.reference}) <= len(self.reference):
            raise ValueError("a reference is given twice")
        return self

    def awaits(self, lake: "Lake") -> set[str]:
        from bitextlake.corpus.corpora import find_corpus

        is_new = self.sync and not find_corpus(lake, (self.langs.lang_pair, self.corpus or ""))
        return {self.corpus or ""} if is_new and not self._found().training else set()

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.curation.ingest.pool import check_language

        if self.role == "mono":
            check_language(self.langs, self._pool_options())
        else:
            self._by_corpus(self._found())

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import printable
        from bitextlake.base.keys import Key
        from bitextlake.corpus.corpora import Corpus, find_corpus
        from bitextlake.corpus.files.left_out import announce
        from bitextlake.curation.ingest.held_out import register_splits
        from bitextlake.curation.ingest.inputs import say_layouts
        from bitextlake.curation.ingest.load import load
        from bitextlake.curation.ingest.plan import plan_ingest
        from bitextlake.curation.ingest.testsets import Registration, register
        from bitextlake.curation.summary import rejects_phrase
        from bitextlake.lake.state import slice_name

        if self.role == "mono":
            return self._read_mono(runner.store)
        lake, lang_pair, found = runner.store, self.langs.lang_pair, self._found()
        inputs: dict[Key, list[Input]] = {(lang_pair, name): each for name, each in self._by_corpus(found).items()}
        inputs = {key: sources for key, sources in inputs.items() if sources or find_corpus(lake, key)}
        if self.role == "test":
            tests, trained = list(inputs), []
            skipped = not register(lake, [Registration(key, sources, self.mode) for key, sources in inputs.items()])
        else:
            plans = [plan_ingest(key, find_corpus(lake, key), sources, self.mode) for key, sources in inputs.items()]
            # The test sets come first, so that no interruption leaves a corpus whose test lines could be exported.
            tests, tests_are_new = register_splits(lake, lang_pair, self.corpus, found.held_out, self.sync)
            trained, skipped = list(inputs), not (tests_are_new or any(plan.readings for plan in plans))
            say_layouts([] if skipped else found.training)
            for key, shards in zip(tests, found.held_out.values(), strict=True):
                files = ", ".join(file.name for shard in shards for file in shard.files)
                note(printable(f"Holding out {files} as the test set {key[1]}. --no-splits would train on it."))
            load(lake, plans)
            runner.touch(trained)
        announce(found.left_out, lake.root / "reports" / f"{self.corpus or 'files'}.{lang_pair}.left-out.tsv")

        corpora = [Corpus.of(lake.state.slices[slice_name("pairs", key)]) for key in trained]
        testsets = [Corpus.of(lake.state.slices[slice_name("testsets", key)]) for key in tests]
        counted = testsets if self.role == "test" else corpora
        counts = {"read": sum(c.lines for c in counted), "pairs": sum(c.pairs for c in counted)}
        counts["rejected"] = counts["read"] - counts["pairs"]
        if bad := sum(corpus.rejected["encoding"] for corpus in corpora):
            note(f"{bad:,} lines are not valid UTF-8. For a file in another encoding, give --encoding cp1252, say.")
        lines = [f"{c}: {c.lines:,} lines read, {c.pairs:,} pairs, {rejects_phrase(c)}." for c in corpora]
        lines += [f"{c}: a test set of {c.lines:,} lines. Exports leave out the pairs that match it." for c in testsets]
        return Outcome("\n".join(lines), counts, skipped)

    def _read_mono(self, lake: "Lake") -> Outcome:
        from bitextlake.corpus.corpora import Corpus
        from bitextlake.curation.ingest.pool import load_pool

        self.preflight(lake)
        before = lake.state.get("monolingual", (self.langs.target, str(self.corpus)))
        made = load_pool(lake, self.langs.target, str(self.corpus), self._pool_options())
        pool = Corpus.of(made)
        return Outcome(f"{pool}: {pool.lines:,} sentences.", {"read": pool.lines}, made == before)

    def _pool_options(self) -> PoolOptions:
        if self.format in ("tmx", "xliff", "po", "lexacc", "wmt"):
            raise ValueError(f"--format {self.format} holds pairs, and does not apply to --role mono")
        return PoolOptions.model_validate(self.given(PoolOptions) | {"text_col": self.tgt_col})

    def _found(self) -> "Inputs":
        from bitextlake.curation.ingest.inputs import find_inputs

        return find_inputs(self.model_copy(update={"splits": False}) if self.role == "test" else self)

    def _by_corpus(self, found: "Inputs") -> dict[str, list["Input"]]:
        from bitextlake.curation.ingest.inputs import find_inputs

        if found.held_out and not (found.training or self.sync or self.append):
            raise UserError(
                f"By their names, the files in {' '.join(self.files)} are all validation or test data. `ingest --role "
                "test --corpus-per-file` registers them, and --no-splits reads them as training data."
            )
        if self.corpus and self.role == "test" and len(found.sources) > 1:
            raise UserError(f"A test set is one input, and these are {len(found.sources)}. Give --corpus-per-file.")
        further = [find_inputs(self.model_copy(update={"tgt": file})).sources[0] for file in self.reference]
        return {self.corpus: found.training + further} if self.corpus else found.by_corpus()


if __name__ == "__main__":
    submit(Ingest)
