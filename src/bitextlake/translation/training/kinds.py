"""The kinds of system that can be trained."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bitextlake.translation.phrase.training import PhraseTraining, train_in_turn
from bitextlake.translation.training.neural import NeuralTraining, train_side_by_side
from bitextlake.translation.training.options import TrainerOptions
from bitextlake.translation.training.system import Training


class Kind(NamedTuple):
    """`train` returns how many of the systems had to be trained."""

    training: type[Training]
    train: Callable[[Sequence[Any], TrainerOptions], int]


KINDS = {"neural": Kind(NeuralTraining, train_side_by_side), "phrase": Kind(PhraseTraining, train_in_turn)}
