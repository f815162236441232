"""The rows of a training set, arranged so that each block can sum over its own."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from askwise.fm.solve import Sums
from askwise.fm.state import State
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.sparse import sort_by_group, weighted_sums
from askwise.numerics.threads import Map, split

_CHUNK = 200_000  # rows in one piece of work: about a millisecond
_SOLVE_COST = 80  # solving a block takes as long as summing this many rows


class Group(NamedTuple):
    """Features that share a prior but no row, so that they can all be updated at once."""

    counts: Ints  # the number of rows of each feature
    covariates: Floats  # (features, covariates): what sets each feature's prior mean
    chunks: list[slice]

    @classmethod
    def of(cls, counts: Ints) -> "Group":
        # How often a feature occurs says much about it when it occurs rarely: obscure films are worse.
        popularity = np.log1p(counts)
        covariates = np.column_stack([np.ones(len(counts)), popularity - popularity.mean()])
        return cls(counts, covariates, split(counts + _SOLVE_COST, _CHUNK))


class Design(Protocol):
    """Any sparse features, in groups. Inference sees the rows through `sums` alone."""

    rows: int
    groups: list[Group]

    def sums(self, group: int, features: slice, state: State) -> Sums:
        """The sums over the rows of some features of one group."""


class Pairs:
    """Rows with one feature from each of two groups; every feature has a row.

    A row's partner is then a single block, so the sums are a sparse-times-dense product.
    """

    def __init__(self, features: Sequence[Ints], sizes: Sequence[int], response: Floats, apply: Map) -> None:
        def arrange(group: int) -> tuple[Ints, Ints, Floats, Group]:
            starts, index, values = sort_by_group(
                features[group], sizes[group], features[1 - group], response
            )
            return starts, index, values, Group.of(np.diff(starts))

        self.rows = len(response)
        self.starts, self.index, self.response, self.groups = map(
            list, zip(*apply(arrange, (0, 1)), strict=True)
        )

    def pattern(self, group: int, features: slice) -> tuple[Ints, Ints, slice]:
        """The sparse pattern from some features to their partners, and where their rows lie."""
        starts = self.starts[group][features.start : features.stop + 1]
        rows = slice(starts[0], starts[-1])
        return starts - starts[0], self.index[group][rows], rows

    def sums(self, group: int, features: slice, state: State) -> Sums:
        starts, index, rows = self.pattern(group, features)
        own, partners = state.blocks[group][features], state.blocks[1 - group]
        curvature, target = state.likelihood.sites(
            self.response[group][rows], lambda: own.scores(starts, index, partners)
        )
        return Sums(
            weighted_sums(starts, index, target, partners.first),
            weighted_sums(starts, index, curvature, partners.second),
        )
