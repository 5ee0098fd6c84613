"""Carries out an evaluation: translations, then scores, then comparisons. What the lake holds is not made again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from bitextlake.base.keys import Key
from bitextlake.base.progress import note, working
from bitextlake.corpus.testsets import Test
from bitextlake.engine.session import size_session, task_progress
from bitextlake.engine.tasks import on_executors
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.metrics.bootstrap import interval, resample
from bitextlake.methods.metrics.metric import Metric, Segment
from bitextlake.text.normalise import tatoeba
from bitextlake.translation.evaluation.comparisons import compare_systems
from bitextlake.translation.evaluation.flags import FLAGS, flag, looks_tokenised, unlike_spellings
from bitextlake.translation.evaluation.options import EvaluationOptions
from bitextlake.translation.evaluation.results import by_system
from bitextlake.translation.evaluation.systems import System
from bitextlake.translation.systems import find_system

VERSION = 1


class Evaluation:
    """`counts` has how many translations and scores this run made."""

    def __init__(self, lake: Lake, options: EvaluationOptions) -> None:
        self._lake, self._options, self._pending = lake, options, Pending(lake)
        self._outputs: dict[Key, list[str]] = {}
        self.counts: Counter[str] = Counter()

    def run(self, grid: Mapping[Test, Sequence[System]]) -> None:
        planned = {test: [(system, system.plan(test)) for system in systems] for test, systems in grid.items()}
        for test, cells in planned.items():
            with working(str(test)):
                for system, made in cells:
                    if not self._lake.state.holds(made):
                        self._translate(test, system, made)
                for name in self._options.metric_names:
                    metric = self._options.make_metric(name, test.direction.target, test.reference_count)
                    self._score(test, metric, [self._stored(made) for _, made in cells])
            self._outputs.clear()
            test.forget_texts()
            self._pending.commit_if_due()
        self._pending.commit()
        compare_systems(self._lake, [test.key for test in grid])

    def _stored(self, made: SliceRecord) -> SliceRecord:
        return self._lake.state.slices[made.name] if self._lake.state.holds(made) else made

    def _translate(self, test: Test, system: System, made: SliceRecord) -> None:
        size_session(0)
        with working(system.name, task_progress):
            outputs = system.translate(test)
        flags = flag(test.texts(test.lake)[0], outputs, test.direction.target)
        made.details |= {name: sum(values) for name, values in flags.items()}
        references = [texts[0] for texts in test.texts(test.lake)[1]]
        made.details["spellings"] = unlike_spellings(
            [output.text for output in outputs], references, test.direction.target
        )
        trained = find_system(self._lake.state, system.name, test.key[2])
        if trained and trained.details["profile"] == "tatoeba":
            made.details["unreachable"] = fmean(
                tatoeba(texts[0]) != texts[0].strip() for texts in test.texts(test.lake)[1]
            )
        rows = (
            {"line": at + 1, "hypothesis": output.text, **{name: values[at] for name, values in flags.items()}}
            for at, output in enumerate(outputs)
        )
        self._outputs[made.key] = [output.text for output in outputs]
        self.counts["translations"] += 1
        if system.is_costly:
            alone = Pending(self._lake)
            alone.add(made, rows)
            alone.commit()
        else:
            self._pending.add(made, rows)

    def _score(self, test: Test, metric: Metric, translations: Sequence[SliceRecord]) -> None:
        missing = [made for made in translations if not self._lake.state.holds(_plan("metrics", made, metric))]
        if not missing:
            return
        size_session(0)
        self._read_outputs([made.key for made in missing])
        sources, references = test.texts(test.lake)
        if metric.name == "bleu":
            self._warn_if_tokenised(test, missing)
        size = metric.segments_per_task
        segments = [list(map(Segment, sources, self._outputs[made.key], references)) for made in missing]
        everything = [segment for system in segments for segment in system]
        metric.ship()
        with working(metric.name, task_progress):
            chunks = [everything[start : start + size] for start in range(0, len(everything), size)]
            found = np.concatenate(on_executors(metric.statistics, chunks, metric.local_gpus))
        for made, statistics in zip(missing, np.split(found, len(missing)), strict=True):
            resamples, result = resample(statistics, metric.score), _plan("metrics", made, metric)
            result.details = dict(zip(("ci_low", "ci_high"), interval(resamples), strict=True))
            result.details |= {"score": metric.score(statistics.sum(axis=0)), "signature": metric.signature}
            result.details |= {"lines": test.lines, **{name: made.details[name] for name in FLAGS}}
            rows = [
                {"line": line, "score": metric.segment_score(row), "statistics": row.tolist()}
                for line, row in enumerate(statistics, 1)
            ]
            self._pending.add(_plan("segment_scores", made, metric), rows)
            self._pending.add(
                result, [result.details | {"content": test.registered.fingerprint, "resamples": resamples.tolist()}]
            )
            self.counts["scores"] += 1

    def _read_outputs(self, keys: Sequence[Key]) -> None:
        if unread := [key for key in keys if key not in self._outputs]:
            found = by_system(self._lake, "translations", unread, "hypothesis")
            self._outputs |= {key: found[key[3]] for key in unread}

    def _warn_if_tokenised(self, test: Test, translations: Sequence[SliceRecord]) -> None:
        texts = {f"references of {test}": [references[0] for references in test.texts(test.lake)[1]]}
        texts |= {f"outputs of {made.key[3]}": self._outputs[made.key] for made in translations}
        for what in (
            what for what, lines in texts.items() if self._options.tokenize != "none" and looks_tokenised(lines)
        ):
            note(f"Warning: the {what} look tokenised, so the scores cannot be compared with published ones.")


def _plan(table: str, translations: SliceRecord, metric: Metric) -> SliceRecord:
    """From translations that may not be committed yet."""
    return SliceRecord.derived(table, (*translations.key, metric.name), [translations], VERSION, metric.signature)
