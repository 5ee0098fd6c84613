"""Takes a pool through the steps, and stores the sets and what became of every sentence."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note, working
from bitextlake.checks.custom import TextRules
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.files.handouts import was_handed_out
from bitextlake.curation.ingest.pool import find_pool, load_pool, pool_fingerprint
from bitextlake.engine.rows import from_arrow, small_frame
from bitextlake.engine.session import size_session, task_progress
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.scratch import Scratch, scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.testsets import drawing
from bitextlake.testsets.difficulty.round_trip import round_trips
from bitextlake.testsets.difficulty.run import measure_difficulty
from bitextlake.testsets.difficulty.sentences import Sentences, find_sentences, sentences_of
from bitextlake.testsets.goals import Goals
from bitextlake.testsets.measures import MEASURES, Histograms, histograms, measure_pool, measured, parse
from bitextlake.testsets.options import DrawOptions, TestsetOptions
from bitextlake.testsets.parsing import find_parser
from bitextlake.testsets.screening import TrainingText, screen
from bitextlake.text.lid.cld2 import Cld2

VERSION = 1


class Build:
    """A set that translators may be working on must not vanish, so its slice has no inputs, and never goes stale."""

    def __init__(self, lake: Lake, options: TestsetOptions) -> None:
        self._lake, self._options, self._language = lake, options, options.language
        self._rules = TextRules.read(options.block_list, [])
        self._parser = find_parser(self._language, options.parser)
        self._beside = find_sentences(lake, options.beside, options.langs[0], "test") if options.beside else None
        self._trips = round_trips(lake, options, [direction.target for direction in options.langs])
        directions = [Direction(self._language, trip.pivot) for trip in self._trips]
        self.keys: list[Key] = [(direction.lang_pair, options.testset, str(direction)) for direction in directions]
        self._training, name = TrainingText(lake, self._language), options.corpus or options.testset
        settings = options.model_dump(include=set(DrawOptions.model_fields) - {"block_list", "parser"})
        pool = pool_fingerprint(options) if options.files else find_pool(lake, self._language, name).fingerprint
        common = (VERSION, settings, pool, self._rules.terms, self._parser and self._parser.version)
        self._recipes = {
            key: fingerprint(common, [each.identity for each in (self._trips if options.shared else [trip])])
            for key, trip in zip(self.keys, self._trips, strict=True)
        }
        self._fixed = [] if options.redraw else [made for made in self._stored() if was_handed_out(lake, made)]
        for made in (made for made in self._fixed if made.details["recipe"] != self._recipes[made.key]):
            raise UserError(
                f"{options.testset} ({made.key[2]}) was exported for translation, and its pool, options or models have "
                "changed. Give another --testset, or --redraw, after which the translators' files no longer fit."
            )
        self._pool = load_pool(lake, self._language, name, options)

    def _stored(self) -> list[SliceRecord]:
        return [made for key in self.keys if (made := self._lake.state.get("candidates", key))]

    def run(self) -> bool:
        """Returns whether there was anything to do."""
        lake, seen = self._lake, fingerprint([made.fingerprint for made in self._training.slices])
        verdicts = lake.state.get("pool_verdicts", (self._language, self._options.testset))
        plans = {key: fingerprint(recipe, seen) for key, recipe in self._recipes.items()}
        held = [made.key for made in self._stored() if made.details["plan"] == plans[made.key]]
        for made in (made for made in self._fixed if made.key not in held):
            note(f"The corpora have changed since {made.key[1]} ({made.key[2]}) was exported. It stays as it is.")
        done = {made.key for made in self._fixed} | set(held if verdicts and not verdicts.stale else [])
        if due := {key: plan for key, plan in plans.items() if key not in done}:
            self._build(due)
        beside = self._beside and self._beside.fingerprint
        if others := [made for made in self._stored() if made.details.get("beside_content") != beside]:
            with scratch_space(lake) as scratch:
                facts = {"beside": self._beside_histograms(scratch), "beside_content": beside}
            lake.commit(
                [Change("candidates", [m.model_copy(update={"details": m.details | facts}) for m in others], None)]
            )
        return bool(due or others)

    def _build(self, plans: dict[Key, str]) -> None:
        if not self._parser:
            note(f"There is no spaCy parser for {self._language}, so grammatical complexity is not measured.")
        if not Cld2().knows(self._language):
            note(f"CLD2 does not know {self._language}, so the language of the sentences is not checked.")
        with scratch_space(self._lake) as scratch:
            left, candidates, goals, facts = self._draw(scratch)
            sets = self._sets(candidates, goals, facts | {"pool": self._pool.key[1], "beside": None})
            sets = [(made, rows) for made, rows in sets if made.key in plans]
            for made, _ in sets:
                made.details |= {"plan": plans[made.key], "recipe": self._recipes[made.key]}
            self._commit(left, candidates, sets)

    def _draw(self, scratch: Scratch) -> tuple[DataFrame, pa.Table, Goals, dict[str, Any]]:
        lake, options, language, longest = (
            self._lake,
            self._options,
            self._language,
            self._options.longest(self._language),
        )
        size_session(size := Corpus.of(self._pool).lines)
        with working("measuring", task_progress):
            measure_pool(lake, self._pool, longest, self._parser)
        sentences = lake.read("monolingual", [self._pool.key])
        with working("screening", task_progress):
            left = screen(
                sentences, language, longest, self._rules, options.fuzzy, self._training.hashes(), scratch.checkpoint
            )
            measures = lake.read("sentence_measures", [self._pool.key]).select("sentence_id", *MEASURES)
            screened = sentences.join(left, "sentence_id", "anti").join(measures, "sentence_id")
            screened, _ = scratch.checkpoint(
                screened.withColumns({name: F.lower(name) for name in ("domain", "topic")})
            )
            groups = drawing.count_groups(screened)
            rows = drawing.shortlist(screened, groups, options)
            is_seen = np.isin(np.arange(len(rows)), self._training.matching(rows["text"].combine_chunks()))
            seen = [
                {"sentence_id": number, "reason": "in_training"}
                for number in rows["sentence_id"].filter(is_seen).to_pylist()
            ]
            left = left.unionByName(small_frame(seen, "sentence_id BIGINT, reason STRING"))
            reasons = dict(map(tuple, left.groupBy("reason").count().collect()))
        if is_seen.all():
            counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(reasons.items()))
            raise UserError(f"No sentence of the pool passes the screens: {counts}.")
        pool = histograms(screened)
        goals = Goals.of_pool(groups, pool, options.aimed_length(language))
        with working("drawing"):
            candidates = drawing.draw(rows.filter(~is_seen), goals, options)
        return left, candidates, goals, {"sentences": size, "reasons": reasons, "pool_histograms": pool}

    def _sets(
        self, candidates: pa.Table, goals: Goals, facts: dict[str, Any]
    ) -> list[tuple[SliceRecord, list[dict[str, Any]]]]:
        lake, options, texts = self._lake, self._options, candidates["text"].to_pylist()
        key = (self._language, options.testset, "candidates")
        frame = from_arrow(candidates, "text STRING")
        measure_difficulty(
            lake, Sentences(key, [self._pool.name], len(texts), lambda: frame, fingerprint(texts)), self._trips
        )
        sets = []
        for trip, set_key in zip(self._trips, self.keys, strict=True):
            stored = (
                lake.read("mean_difficulty", [key]) if options.shared else lake.read("difficulty", [(*key, trip.pivot)])
            )
            found = dict(map(tuple, stored.select("text", "difficulty").collect()))
            rows = candidates.append_column("difficulty", pa.array(map(found.get, texts), pa.float64()))
            usable = rows.filter(rows["difficulty"].is_valid())
            if not len(usable):
                raise UserError(f"Every round trip through {trip.pivot} was truncated, so no difficulty is known.")
            positions, plain_share = drawing.hardest(usable, goals, options.size)
            chosen = usable.take(positions).sort_by([("domain", "ascending"), ("ticket", "ascending")])
            lines = {text: line for line, text in enumerate(chosen["text"].to_pylist(), 1)}
            made = SliceRecord(table="candidates", key=set_key, fingerprint=fingerprint(list(lines)))
            choosers = self._trips if options.shared else [trip]
            made.details = facts | _description(chosen, rows) | {"checks": self._checks(goals, chosen, usable)}
            made.details |= {"plain_share": plain_share, "chosen_by": [name for t in choosers for name in t.chosen_by]}
            listed = [row | made.columns | {"line": lines.get(row["text"])} for row in rows.to_pylist()]
            for row in listed:
                row["reason"] = None if row["line"] else "truncated" if row["difficulty"] is None else "easier"
            sets.append((made, listed))
        return sets

    def _checks(self, goals: Goals, chosen: pa.Table, usable: pa.Table) -> list[tuple[str, str, bool]]:
        taken, offered = (Counter(rows["domain"].to_pylist()) for rows in (chosen, usable))
        most, aim = max(100 * count / offered[domain] for domain, count in taken.items()), self._options.hardest
        share = ("the hardest", f"{most:.0f}% of a domain's candidates at most, aiming at {aim:g}%", most <= 1.1 * aim)
        return [*goals.checks(chosen, self._options.size), share]

    def _beside_histograms(self, scratch: Scratch) -> tuple[str, Histograms] | None:
        if not self._beside:
            return None
        texts = sentences_of(self._lake, self._beside, self._language).texts()
        texts, _ = scratch.checkpoint(texts.withColumn("sentence_id", F.monotonically_increasing_id()))
        parsed = parse(texts, self._parser) if self._parser else None
        pool = self._lake.read("monolingual", [self._pool.key])
        return self._beside.key[1], histograms(measured(texts, pool, self._language, parsed, scratch.checkpoint))

    def _commit(
        self, left: DataFrame, candidates: pa.Table, sets: list[tuple[SliceRecord, list[dict[str, Any]]]]
    ) -> None:
        lake, name = self._lake, self._options.testset
        verdicts = lake.state.plan(
            "pool_verdicts", (self._language, name), [self._pool.name], sets[0][0].details["plan"]
        )
        drawn = from_arrow(candidates, "sentence_id BIGINT").withColumn("is_drawn", F.lit(True))
        rows = (
            lake.read("monolingual", [self._pool.key])
            .join(left, "sentence_id", "left")
            .join(drawn, "sentence_id", "left")
        )
        reason = F.when(F.col("is_drawn").isNull(), F.coalesce("reason", F.lit("not_drawn")))
        files = lake.stage("pool_verdicts", rows.withColumns({"reason": reason, "testset": F.lit(name)}))
        listed = lake.stage_rows("candidates", [row for _, found in sets for row in found])
        lake.commit(
            [Change("pool_verdicts", [verdicts], files), Change("candidates", [made for made, _ in sets], listed)]
        )


def _description(chosen: pa.Table, candidates: pa.Table) -> dict[str, Any]:
    measures = [name for name in MEASURES if not chosen[name].null_count]
    return {
        "size": len(chosen),
        "candidates": len(candidates),
        "truncated": candidates["difficulty"].null_count,
        "difficulty": [pc.mean(rows["difficulty"]).as_py() for rows in (chosen, candidates)],
        "mean_length": pc.mean(chosen["length"]).as_py(),
        "with_url": sum(map(bool, chosen["url"].to_pylist())),
        "domains": Counter(chosen["domain"].to_pylist()),
        "topics": Counter(filter(None, chosen["topic"].to_pylist())),
        "histograms": {n: Counter(str(int(v)) for v in np.floor(chosen[n].to_numpy())) for n in measures},
    }
