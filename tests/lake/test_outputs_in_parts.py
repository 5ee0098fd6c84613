"""Another run changes an input between two outputs of one step."""

import pytest

from bitextlake.base.errors import ConflictError
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.tables import REJECTS, VERDICTS
from bitextlake.engine.storage.locate import locate
from bitextlake.lake.runner import Policy, Runner
from bitextlake.lake.slices import Facts, Target
from bitextlake.lake.step import Output, Step

FIRST, SECOND = CorpusKey("de-en", "first"), CorpusKey("de-en", "second")


class OneByOne(Step):
    def __init__(self, *targets, meanwhile=lambda: None):
        self._targets, self._meanwhile = list(targets), meanwhile

    def plan(self, lake):
        return self._targets

    def compute(self, due, inputs):
        self._meanwhile()
        for target in due:
            yield Output().add(target, Facts())


@pytest.fixture
def runner(tmp_path):
    return Runner(locate(str(tmp_path / "lake")), Policy())


def overtaken(runner):
    def change_the_second_input():
        Runner(runner.lake.root, Policy()).make(OneByOne(Target(REJECTS, SECOND)))

    targets = (Target(VERDICTS, key, [REJECTS.at(key)]) for key in (FIRST, SECOND))
    return OneByOne(*targets, meanwhile=change_the_second_input)


def test_the_later_output_is_refused(runner):
    with pytest.raises(ConflictError, match="second is made from"):
        runner.make(overtaken(runner))
    assert [verdicts.key for verdicts in runner.lake.all(VERDICTS)] == [FIRST]


def test_a_result_that_is_kept_is_outdated(runner):
    step = overtaken(runner)
    step.keeps_results = True
    assert list(map(runner.lake.is_outdated, runner.make(step))) == [False, True]
