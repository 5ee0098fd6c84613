"""`bitextlake audit import`"""

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.audits import select_audits
from bitextlake.audit.labelled import ImportLabelled
from bitextlake.audit.labels import ImportLabels
from bitextlake.audit.options import ImportOptions
from bitextlake.audit.returned import ImportReturned
from bitextlake.base.display import table
from bitextlake.curation.ingest.load import LoadCorpora
from bitextlake.lake import Runner


class AuditImport(ImportOptions, Job):
    """Take in labels: the returned files of a sample or, with --corpus, pairs that were labelled elsewhere.

    Those join the corpus by their text. If there is no such corpus, the file is ingested
    as one. Without --langs, each file's name gives its languages.
    """

    name = "audit import"
    reads = ("audit_items", "pairs")
    writes = ("labels", "audit_items", "pairs", "rejects")

    def run(self, runner: Runner) -> Outcome:
        step: ImportLabels
        if self.corpus:
            step = ImportLabelled(runner.lake, self)
            runner.make(LoadCorpora(runner.lake, step.new_corpora))
        else:
            step = ImportReturned(select_audits(runner.lake, self.audit, self.lang_pair), self)
        runner.make(step)
        rows = [[*key.audit_key, key.annotator, count] for key, count in step.read.items()]
        summary = table(["languages", "audit", "annotator", "labels"], rows)
        counts = {"labels": sum(step.read.values()), "changed": step.changed}
        return Outcome(f"{summary}\nNew or changed: {step.changed:,}.", counts, not step.changed)


if __name__ == "__main__":
    submit(AuditImport)
