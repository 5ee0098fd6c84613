"""Takes in files of pairs that were labelled elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from bitextlake.audit.answers import Label, count_labels
from bitextlake.audit.audits import MAX_ITEMS, Audit, Item, item_id, items_of
from bitextlake.audit.labels import add_labels
from bitextlake.audit.locating import pairs_with_text
from bitextlake.audit.scheme import Scheme
from bitextlake.audit.sheets import label_of, returned_fields
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note
from bitextlake.corpus.corpora import Corpus, find_corpus, profiles_of
from bitextlake.curation.ingest.inputs import Input, say_layouts
from bitextlake.curation.ingest.load import load
from bitextlake.curation.ingest.plan import Reading, plan_ingest
from bitextlake.curation.ingest.stream import SourceStream
from bitextlake.formats.reader import Reason
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.state import SliceRecord
from bitextlake.text.normalise import PROFILES

Row = tuple[str, str, str, Label | None]
"""Where it is, its two sides as the lake stores them, and its label."""


class LabelledImport:
    def __init__(self, lake: Lake, audit: str, scheme: Scheme, corpus: str, annotator: str, label_col: str) -> None:
        self._lake, self._audit, self._scheme = lake, audit, scheme
        self._corpus, self._annotator, self._label_col = corpus, annotator, label_col

    def run(self, inputs: Mapping[str, Sequence[Input]], replace: bool) -> tuple[dict[Key, int], int]:
        """`inputs` are by language pair. Returns the labels that were read for each, and how many were new."""
        lake, held = (
            self._lake,
            [Audit(m) for pair in inputs if (m := self._lake.state.get("audit_items", (pair, self._audit)))],
        )
        for audit in (audit for audit in held if not audit.details["imported"]):
            raise UserError(f"{audit} is a sample. Leave out --corpus to import its files, or give another --audit.")
        say_layouts([source for sources in inputs.values() for source in sources])
        rows = {
            pair: [row for source in sources for row in self._rows(pair, source)] for pair, sources in inputs.items()
        }
        if new := [(pair, self._corpus) for pair in inputs if not find_corpus(lake, (pair, self._corpus))]:
            load(lake, [plan_ingest(key, None, inputs[key[0]], "same") for key in new])
        corpora = {pair: Corpus.of(lake.state.slices[f"pairs/{pair}/{self._corpus}"]) for pair in inputs}
        for pair, corpus in corpora.items():
            tidy = PROFILES[profiles_of([corpus])[0]].normalise
            rows[pair] = [(where, tidy(src), tidy(tgt), label) for where, src, tgt, label in rows[pair]]
        places = pairs_with_text(lake, {corpora[pair].key: [row[1:3] for row in found] for pair, found in rows.items()})

        items, pending, labels = items_of(lake, held), Pending(lake), dict[Key, dict[str, Label]]()
        for pair, corpus in corpora.items():
            key = (pair, self._audit)
            found, labels[*key, self._annotator] = self._matched(corpus, rows[pair], places[corpus.key])
            items[key] = list({item["item"]: item for item in [*items.get(key, []), *found]}.values())
            if not lake.state.holds(made := self._slice(corpus, items[key])):
                pending.add(made, items[key])
        changed = add_labels(lake, pending, labels, items, replace)
        pending.commit()
        return {key: count_labels(found) for key, found in labels.items()}, changed

    def _rows(self, lang_pair: str, source: Input) -> Iterator[Row]:
        reading = Reading((lang_pair, self._corpus), 0, [file.name for file in source.files], source)
        layout = getattr(getattr(source.reader, "grid", None), "layout", None)
        names, column = list(layout.names) if layout else [], self._label_col
        column = names[int(column) - 1] if column.isdecimal() and 0 < int(column) <= len(names) else column
        is_score = layout and layout.score is not None and names[layout.score].casefold() == column.casefold()
        flipped, name = Direction.parse(source.settings.langs).flipped, reading.names[0]
        for block in SourceStream(reading).blocks():
            if block.first_line + block.lines > MAX_ITEMS:
                raise UserError(f"{name} has over {MAX_ITEMS:,} rows, which is the limit for an audit.")
            records = source.reader.parse(block)
            others = records.meta.to_pylist() if records.meta is not None else [[]] * block.lines
            for at, reason in enumerate(map(Reason, records.faults.reasons.tolist())):
                where, cells = f"{name}:{block.first_line + at}", {k.casefold(): v for k, v in others[at] or []}
                if reason in (Reason.BLANK, Reason.HEADER):
                    continue
                if reason != Reason.NONE:
                    raise UserError(f"{where} cannot be read ({reason.name.lower()}), and its label would be lost.")
                if is_score and records.score is not None:  # Labels from 0 to 4 look like scores.
                    cells[column.casefold()] = str(records.score[at].as_py()).replace("None", "")
                if column.casefold() not in cells:
                    raise UserError(f"{where} has no label column {column}. {suggestion(column, cells)}")
                sides = (records.src[at].as_py(), records.tgt[at].as_py())[:: -1 if flipped else 1]
                yield where, sides[0], sides[1], self._label(cells, column.casefold(), where)

    def _label(self, cells: Mapping[str, str], column: str, where: str) -> Label | None:
        """Flags and comments come from columns that are named as in our own sheets, or in KEOPS's."""
        places = returned_fields(self._scheme, {}, []).places(list(cells)) or {}
        row = {field: list(cells.values())[at] for field, at in places.items() if field != "label"}
        return label_of("", row | {"label": cells[column]}, self._scheme, where)

    def _matched(
        self, corpus: Corpus, rows: Sequence[Row], places: Mapping[tuple[str, str], list[int]]
    ) -> tuple[list[Item], dict[str, Label]]:
        """A text that comes again is another item, with the next pair that has it if there is one."""
        items, labels, seen, missing = [], {}, Counter[tuple[str, str]](), []
        for where, src, tgt, label in rows:
            item, ids = item_id(corpus.name, src, tgt, seen[src, tgt]), places.get((src, tgt))
            if label and ids:
                pair_id = ids[min(seen[src, tgt], len(ids) - 1)]
                items.append({"item": item, "corpus": corpus.name, "pair_id": pair_id, "src": src, "tgt": tgt})
                labels[item] = label.model_copy(update={"item": item})
            elif label and label.label:
                missing.append(where)
            seen[src, tgt] += 1
        matched = count_labels(labels)
        if len(missing) > matched or not matched:
            raise UserError(
                f"Only {matched:,} of {matched + len(missing):,} labelled rows are pairs of {corpus}. Check "
                "the columns, or give a new --corpus to ingest the file."
            )
        if missing:
            note(f"{len(missing):,} labelled rows are not in {corpus}, and are left out. The first is {missing[0]}.")
        return [item | {"stratum": 0, "annotators": []} for item in items], labels

    def _slice(self, corpus: Corpus, items: Sequence[Item]) -> SliceRecord:
        key, state = (corpus.lang_pair, self._audit), self._lake.state
        before = state.get("audit_items", key)
        corpora = defaultdict[str, object](dict, before.details["corpora"] if before else {})
        # Items from before a change of the corpus must still be found by their text.
        now = state.fingerprint_of(corpus.slice_in("pairs"))
        then = before.details["corpora"].get(corpus.name, {}).get("fingerprint", now) if before else now
        corpora[corpus.name] = {"fingerprint": now if then == now else "", "sizes": {"0": corpus.pairs}}
        details = {"scheme": self._scheme.model_dump(), "imported": True, "population": "released", "corpora": corpora}
        details |= {"annotators": {}, "direction": corpus.lang_pair, "items": len(items)}
        content = fingerprint(sorted((item["item"], item["pair_id"]) for item in items), corpora)
        return SliceRecord(table="audit_items", key=key, fingerprint=content, details=details)
