"""The contract between steps and the runner, with toy steps on real tables."""

import math

import pytest

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.keys import CorpusKey
from bitextlake.engine.pieces import stream
from bitextlake.engine.session import session
from bitextlake.lake import Facts, Output, Runner, Step, Table, Target
from bitextlake.lake.inputs import UnplannedError
from bitextlake.lake.runner import ATTEMPTS, Policy
from tests.lake.slices import delta


class Note(Facts):
    value: float = 0


FIRST, SECOND, THIRD = (Table(name, CorpusKey, Note) for name in ("failures", "duplicates", "verdicts"))
A, B = CorpusKey("en-de", "a"), CorpusKey("en-de", "b")
ROW = {"reasons": [], "kept_id": 0, "kind": "exact", "similarity": 1.0, "kept": True}


class Toy(Step):
    """Each of its targets gets rows with the ids that its settings hold, unless it is told how to compute."""

    def __init__(self, *targets, compute=None, keeps_results=False):
        self._targets, self._compute, self.keeps_results = list(targets), compute, keeps_results
        self.computed = []

    def plan(self, lake):
        return self._targets

    def compute(self, due, inputs):
        self.computed.append([target.key for target in due])
        yield from self._compute(due, inputs) if self._compute else [output_of(*due)]


def output_of(*targets):
    output = Output()
    for target in targets:
        output.add(target, Note(), [ROW | {"pair_id": number} for number in target.settings])
    return output


def first(key, *numbers):
    return Target(FIRST, key, settings=numbers)


def second(key, *numbers):
    return Target(SECOND, key, [FIRST.at(key)], numbers)


def third(key, *numbers):
    return Target(THIRD, key, [SECOND.at(key)], numbers)


def ids(runner, table):
    """As another program reads them."""
    return sorted(delta(runner.lake.root, table.name).to_pyarrow_dataset().to_table()["pair_id"].to_pylist())


def another(runner, **options):
    other = Runner(runner.lake.root, Policy(), **options)
    other.refresh()
    return other


@pytest.fixture
def runner(root):
    runner = Runner(root, Policy())
    runner.make(Toy(first(A, 1), first(B, 2)))
    return runner


def test_one_pass_and_one_commit_make_the_targets_that_are_due(runner):
    step = Toy(second(A, 1), second(B, 2))
    assert [made.key for made in runner.make(step)] == [A, B]
    assert delta(runner.lake.root, SECOND.name).version() == 1
    assert runner.make(step) == another(runner).make(step) == []
    runner.make(Toy(first(A, 1), first(B, 3)))
    runner.make(step)
    assert step.computed == [[A, B], [B]]
    assert [made.key for made in runner.make(Toy(second(A, 7), second(B, 2)))] == [A]
    assert ids(runner, SECOND) == [2, 7]


def test_a_changed_input_empties_all_that_came_from_it_and_that_is_then_refused(runner):
    runner.make(Toy(second(A, 1), third(A, 1), second(B, 2)))
    runner.make(Toy(first(A, 5)))
    assert (ids(runner, SECOND), ids(runner, THIRD), runner.lake.one(THIRD, A).stale) == ([2], [], True)
    step = Toy(third(A, 1))
    with pytest.raises(UserError, match="duplicates/en-de/a is stale"):
        runner.make(step)
    step.accepts_stale = True
    assert len(runner.make(step)) == len(step.computed) == 1


def test_a_slice_that_is_yet_to_come_counts_among_its_group(runner):
    runner.make(Toy(Target(SECOND, A, [FIRST.under("en-de")], [1])))
    runner.make(Toy(first(CorpusKey("en-fr", "c"), 3)))
    assert not runner.lake.one(SECOND, A).stale
    runner.make(Toy(first(CorpusKey("en-de", "c"), 3)))
    assert runner.lake.one(SECOND, A).stale


def test_a_result_that_is_kept_is_only_outdated(runner):
    [kept] = runner.make(step := Toy(second(A, 1), keeps_results=True))
    assert not runner.lake.is_outdated(kept)
    runner.make(Toy(first(A, 5)))
    assert (runner.lake.is_outdated(runner.lake.current(SECOND, A)), ids(runner, SECOND)) == (True, [1])
    assert runner.is_due(step)


READS = {
    "read": lambda inputs, table, key: [row.pair_id for row in inputs.read(table, [key]).collect()],
    "pieces": lambda inputs, table, key: next(stream(inputs.pieces(table, [key])))["pair_id"].to_pylist(),
    "look_up": lambda inputs, table, key: [row["pair_id"] for row in inputs.look_up(table, [key], "pair_id", 1).rows],
    "held": lambda inputs, table, key: [row.pair_id for row in inputs.held(table, [key]).read().collect()],
}


@pytest.mark.parametrize("way", READS)
def test_a_step_reads_its_inputs_and_what_they_came_from_and_nothing_else(runner, way):
    def compute(due, inputs):
        assert READS[way](inputs, SECOND, A) == READS[way](inputs, FIRST, A) == [1]
        for table, key in ((FIRST, B), (Table("checks", CorpusKey, Note), A)):
            with pytest.raises(UnplannedError, match=f"read {table.at(key)}, which is not among"):
                READS[way](inputs, table, key)
        with pytest.raises(UnplannedError, match="all of failures"):
            inputs.read_whole(FIRST.name)
        yield output_of(*due)

    runner.make(Toy(second(A, 1)))
    assert runner.make(Toy(third(A, 1), compute=compute))


def test_an_unplanned_output_fails_and_commits_nothing(runner):
    def with_strange_rows(due, inputs):
        yield output_of(*due).add_rows(inputs.store(FIRST, inputs.read(FIRST, [A])))

    with pytest.raises(UnplannedError, match="made duplicates/en-de/b, which is not among its targets"):
        runner.make(Toy(second(A, 1), compute=lambda due, _: [output_of(*due, second(B, 2))]))
    with pytest.raises(UnplannedError, match=r"gave rows of failures for .*, which it did not output"):
        runner.make(Toy(second(A, 1), compute=with_strange_rows))
    assert (another(runner).lake.all(SECOND), ids(runner, FIRST)) == ([], [1, 2])


@pytest.mark.parametrize("times", [1, ATTEMPTS])
def test_a_step_that_is_overtaken_starts_again(runner, times, capsys):
    def compute(due, inputs):
        if len(step.computed) <= times:
            another(runner).make(Toy(first(A, 10 + len(step.computed))))
        yield output_of(*due)

    step = Toy(second(A, 1), compute=compute)
    if times == ATTEMPTS:
        with pytest.raises(ConflictError):
            runner.attempt("toy", lambda: runner.make(step))
        assert runner.lake.all(SECOND) == []
    else:
        [made] = runner.attempt("toy", lambda: runner.make(step))
        assert made.inputs == {FIRST.at(A): another(runner).lake.fingerprint_of(FIRST.at(A))}
    assert capsys.readouterr().err.count("Starting again") == len(step.computed) - 1 == min(times, ATTEMPTS - 1)


def test_each_output_is_committed_before_the_step_goes_on(runner):
    def compute(due, inputs):
        yield output_of(due[0])
        assert another(runner).lake.current(SECOND, A)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.make(Toy(second(A, 1), second(B, 2), compute=compute))
    assert [made.key for made in another(runner).make(Toy(second(A, 1), second(B, 2)))] == [B]


@pytest.mark.parametrize("is_kept", [False, True])
def test_a_later_output_has_the_inputs_that_were_planned(runner, is_kept):
    def compute(due, inputs):
        another(runner).make(Toy(first(B, 3)))
        return map(output_of, due)

    step = Toy(second(A, 1), second(B, 2), compute=compute, keeps_results=is_kept)
    if is_kept:
        assert list(map(runner.lake.is_outdated, runner.make(step))) == [False, True]
    else:
        with pytest.raises(ConflictError, match="en-de/b is made from"):
            runner.make(step)
        assert ids(runner, SECOND) == [1]


def test_a_step_that_dies_keeps_its_rounds_until_its_output_is_committed(runner):
    done, kept = [], runner.lake.private / "unfinished"

    def rows_of(start, end):
        done.append(start)
        return session().range(start, end)

    def compute(due, inputs):
        with inputs.rounds(due[0].name, "work") as rounds:
            assert rounds.run(1, "pairs", 1, rows_of, "id BIGINT").count() == 1
            output = output_of(*due)
            output.publish = publications.pop(0)
            yield output

    def die():
        raise KeyboardInterrupt

    publications, step = [die, lambda: None], Toy(second(A, 1), compute=compute)
    with pytest.raises(KeyboardInterrupt):
        runner.make(step)
    assert (len(kept.children()), another(runner).lake.all(SECOND)) == (1, [])
    assert another(runner).make(step)
    assert (done, kept.children()) == ([0], [])


def test_saved_facts_keep_the_rows_and_never_bring_an_old_record_back(runner):
    earlier = runner.lake.one(FIRST, A)
    runner.save_facts([earlier.with_facts(value=math.inf)])
    assert (another(runner).lake.one(FIRST, A).facts.value, ids(runner, FIRST)) == (math.inf, [1, 2])
    another(runner).make(Toy(first(A, 5)))
    runner.make(Toy(first(B, 6)))  # This commit brings in the other run's.
    with pytest.raises(ConflictError, match="changed failures/en-de/a"):
        runner.save_facts([earlier.with_facts(value=1)])


def test_an_output_may_do_nothing_but_remove(runner):
    runner.make(Toy(second(A, 1), compute=lambda *_: [Output(removed={FIRST.at(B)})]))
    assert (runner.lake.get(FIRST, B), ids(runner, FIRST)) == (None, [1])


def test_a_commit_that_fails_leaves_no_trace_in_the_state_that_is_read_next(runner):
    def compute(due, inputs):
        output = output_of(*due)
        output.publish = lambda: 1 / 0
        yield output

    slices = dict(runner.lake.state.slices)
    with pytest.raises(ZeroDivisionError):
        runner.make(Toy(first(A, 5), compute=compute))
    runner.refresh()
    assert runner.lake.state.slices == slices


class TestSparedRows:
    DERIVED = Target(SECOND, A, [FIRST.at(A), FIRST.at(B)], [1])

    @pytest.fixture(autouse=True)
    def grown(self, runner):
        def compute(due, inputs):
            output = output_of(*due).add_rows(inputs.held(SECOND, [A]))
            output.spare(inputs.one(SECOND, A), due[0])
            yield output

        runner.make(Toy(self.DERIVED))
        runner.make(Toy(Target(FIRST, A, settings=[1, 3], also_reads=[SECOND.at(A)]), compute=compute))

    def test_they_serve_the_same_settings_only(self, runner):
        assert (runner.lake.one(SECOND, A).stale, ids(runner, SECOND)) == (True, [1])
        assert runner.lake.can_extend(self.DERIVED)
        assert not runner.lake.can_extend(Target(SECOND, A, self.DERIVED.inputs, [9]))

    def test_they_go_when_their_source_changes_again(self, runner):
        runner.make(Toy(first(A, 4)))
        assert (runner.lake.can_extend(self.DERIVED), ids(runner, SECOND)) == (False, [])

    def test_they_do_not_serve_once_another_input_has_changed(self, runner):
        runner.make(Toy(first(B, 4)))
        assert not runner.lake.can_extend(self.DERIVED)

    @pytest.mark.parametrize("table", [FIRST, SECOND], ids=["their source", "themselves"])
    def test_they_go_with_damage(self, runner, table):
        delta(runner.lake.root, table.name).delete("pair_id = 1")
        with pytest.raises(UserError, match=table.at(A)):
            runner.refresh()
        another(runner, admits_damage=True).forget_damaged()
        assert (another(runner).lake.can_extend(self.DERIVED), ids(runner, SECOND)) == (False, [])
