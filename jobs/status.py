"""`bitextlake status`"""

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.app.remembering import settings_rows
from bitextlake.base.options import Scope
from bitextlake.corpus.corpora import all_corpora, keys_of, require_lake, select_corpora
from bitextlake.lake import Runner
from bitextlake.pages.status import StatusPage


class Status(Scope, Job):
    """Show what the lake holds, and what is stale. On a local lake, Spark is not started."""

    name = "status"
    admits_damage = True

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        require_lake(lake)
        damage = runner.find_damage()
        corpora = all_corpora(lake, self.lang_pair)
        is_unknown = self.lang_pair and not corpora and not lake.fingerprints_where("lang_pair", [self.lang_pair])
        if self.corpus or is_unknown:
            corpora = select_corpora(lake, self.lang_pair, self.corpus)
        settings = settings_rows(lake, keys_of(corpora))
        return Outcome(StatusPage(lake, corpora, self.langs).text(list(damage.values()), settings))


if __name__ == "__main__":
    submit(Status)
