"""Phrase-based systems, each in a lake of its own, and one `evaluate` that compares their translations."""

from benchmarks.filtering.work import Work
from benchmarks.generate import Pair

TRAIN = "train --kind phrase --dev dev --system trained"
HEADERS = ["BLEU", "less the first's", "p", "chrF", "less the first's", "p"]


def translated(work: Work, language: str, pairs: list[Pair], dev: list[Pair], test: list[Pair]) -> list[str]:
    with work.run(language) as run:
        run.ingest("kept", pairs)
        run.ingest("dev", dev, "test")
        run.ingest("test", test, "test")
        run.command(f"{TRAIN} --langs en-{language}")
        run.command("evaluate --testset test --system trained")
        return [row["hypothesis"] for row in sorted(run.rows("translations"), key=lambda row: row["line"])]


def compared(work: Work, language: str, translations: dict[str, list[str]], test: list[Pair]) -> dict[str, list[str]]:
    """The cells under HEADERS for each system. The intervals and p-values are those of the paired bootstrap."""
    names = {f"system{number}.txt": name for number, name in enumerate(translations)}
    with work.run(language) as run:
        for system, name in names.items():
            (run.folder / system).write_text("".join(f"{line}\n" for line in translations[name]), "utf-8")
        run.ingest("test", test, "test")
        files, first = " ".join(names), next(iter(names))
        run.command(f"evaluate --testset test --langs en-{language} --lowercase --hypotheses {files}")
        scores = {(row["system"], row["metric"]): row["score"] for row in run.rows("metrics")}
        tests = {(row["system"], row["metric"]): row for row in run.rows("comparisons", baseline=first)}

    def cells(system: str, metric: str) -> list[str]:
        if system == first:
            return [f"{scores[system, metric]:.1f}", "", ""]
        test = tests[system, metric]
        difference = "{difference:+.1f} [{ci_low:+.1f}, {ci_high:+.1f}]".format(**test)
        return [f"{scores[system, metric]:.1f}", difference, f"{test['p_value']:.3f}"]

    return {name: [*cells(system, "bleu"), *cells(system, "chrf")] for system, name in names.items()}
