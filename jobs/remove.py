"""`bitextlake remove`"""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from bitextlake.errors import UserError, suggestion
from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import CorpusName, Langs

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner


class Remove(Job):
    """Take a corpus or a test set out of the lake, with all that was derived from it.

    Overlap and exports that rested on it become stale. Input files, exported files
    and reports are not touched. `maintain` frees the space.
    """

    name = "remove"
    recorded = True

    langs: Langs = Field(description="Its language pair, in either direction.")
    corpus: CorpusName = Field(description="Its name.")
    role: Literal["train", "test"] = Field("train", description="Whether it is a corpus or a test set.")

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.corpora import all_testsets, select_corpora
        from bitextlake.lake.schema import schemas

        lake, lang_pair = runner.lake, self.langs.lang_pair
        held = all_testsets(lake, lang_pair) if self.role == "test" else select_corpora(lake, lang_pair, [self.corpus])
        corpus = next((corpus for corpus in held if corpus.name == self.corpus), None)
        if not corpus:
            known = suggestion(self.corpus, [test.name for test in held])
            raise UserError(f"The lake holds no {lang_pair} test set named {self.corpus}. {known}")
        columns = ["lang_pair", "testset" if self.role == "test" else "corpus"]
        lake.remove(lambda made: made.key[:2] == corpus.key and schemas()[made.table].partition_columns[:2] == columns)
        return Outcome(f"{corpus} is removed.", {"lines": corpus.lines})


if __name__ == "__main__":
    Remove.main()
