"""The rows of a training set, as inference sees them."""

from typing import NamedTuple, Protocol

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.likelihoods import Likelihood, Random
from askwise.fm.prior import Family
from askwise.fm.solve import Keep, Sums
from askwise.fm.state import State
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.numerics.matrix import Matrix

Piece = slice | Ints
"""Some features of a group, numbered within it: one piece of work."""

SOLVE_COST = 80  # solving a block takes as long as summing this many rows


class Examples(NamedTuple):
    matrix: Matrix  # (rows, features)
    response: Floats
    weight: Floats
    offset: Floats  # added to each row's score. A softmax changes it in place between passes

    @classmethod
    def of(cls, matrix: Matrix, response: Floats | Ints | Bools, weight: Floats | None = None) -> Examples:
        weight = np.ones(len(matrix)) if weight is None else weight
        return cls(matrix, *(np.array(v, np.float32) for v in (response, weight, np.zeros(len(matrix)))))

    def take(self, rows: Ints) -> Examples:
        return Examples(self.matrix[rows], self.response[rows], self.weight[rows], self.offset[rows])

    def follow(self, whole: Examples, rows: Ints) -> Examples:
        """Bring up to date the offsets of rows that were taken from `whole`."""
        if whole.offset[rows[0]] or self.offset[0]:
            self.offset[:] = whole.offset[rows]
        return self


class Group(NamedTuple):
    """Features that share a prior."""

    features: slice
    family: Family
    levels: list[list[Piece]]  # the features of one level share no row, so its pieces can run at once


class Step(NamedTuple):
    """How one sweep goes."""

    keep: Keep = Keep.FULL
    relaxation: float = 1.0  # each mean goes this many times the way to its best value
    learn: bool = True  # the priors and the likelihood too
    seed: tuple[int, ...] = ()  # if given, everything is drawn from its conditional posterior
    earlier: Sums | None = None  # for each feature, what rows that are no longer at hand add to its sums
    only: int | None = None  # the one group to update

    def rng(self, *place: int) -> Random | None:
        """Each piece of work has its own, so that the number of threads makes no difference."""
        return np.random.default_rng([*self.seed, len(place), *place]) if self.seed else None


class Design(Protocol):
    """Any sparse features, in groups. Block methods see the rows through `sums` alone."""

    rows: float  # their total weight
    groups: list[Group]

    def __len__(self) -> int: ...

    @property
    def examples(self) -> Examples: ...

    def begin(self, state: State, step: Step) -> Likelihood:
        """Get ready for a sweep, and give the likelihood that it is to use."""

    def sums(self, group: int, piece: Piece, state: State, rng: Random | None) -> Sums:
        """The sums over the rows of some features of one group."""

    def moved(self, group: int, piece: Piece, blocks: Blocks) -> None:
        """Hear of the new posteriors of those features."""

    def end(self, likelihood: Likelihood, misfit: float, rng: Random | None) -> Likelihood:
        """The likelihood once a group is solved, given the total of its `Outcome.misfit`."""
