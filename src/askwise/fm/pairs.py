"""The design for a person and an item in each row, and nothing else."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import SOLVE_COST, Examples, Group, Piece, Step
from askwise.fm.likelihoods import Likelihood, Normal, Random, Scored, weighted_sites
from askwise.fm.prior import Family
from askwise.fm.solve import Sums
from askwise.fm.state import State
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.matrix import Matrix
from askwise.numerics.sparse import sort_by_group, weighted_sums
from askwise.numerics.threads import Map, split

_CHUNK = 200_000  # rows in one piece of work: about a millisecond


class Side:
    """The rows in the order of one group's features."""

    def __init__(self, own: Ints, size: int, other: Ints, response: Floats, weight: Floats | None) -> None:
        self.starts, self.index, self.response = sort_by_group(own, size, other, response)
        self.weight = None if weight is None else sort_by_group(own, size, other, weight)[2]
        self.counts = np.diff(self.starts)
        self.chunks = split(self.counts + SOLVE_COST, _CHUNK)

    def pattern(self, features: slice) -> tuple[Ints, Ints, slice]:
        """The sparse pattern from some features to their partners, and where their rows lie."""
        starts = self.starts[features.start : features.stop + 1]
        rows = slice(starts[0], starts[-1])
        return starts - starts[0], self.index[rows], rows

    def totals(self, values: Floats | None = None) -> Floats:
        """Each feature's weighted sum of the values, or of ones."""
        if self.weight is not None:
            values = self.weight if values is None else values * self.weight
        return self.counts * 1.0 if values is None else np.add.reduceat(values, self.starts[:-1], dtype=float)


class Pairs:
    """Rows with one feature from each of two groups; every feature has a row.

    A row's partner is then a single block, so the sums are a sparse-times-dense product.
    """

    def __init__(
        self,
        features: Sequence[Ints],
        sizes: Sequence[int],
        response: Floats,
        weight: Floats | None,
        family: Callable[[int, Sequence[Side]], Family],
        apply: Map,
    ) -> None:
        self._given, self._apply = (features, sizes, response, weight), apply
        self.sides = apply(lambda g: Side(features[g], sizes[g], features[1 - g], response, weight), (0, 1))
        spans = slice(0, sizes[0]), slice(sizes[0], sum(sizes))
        self.groups = [Group(spans[g], family(g, self.sides), [self.sides[g].chunks]) for g in (0, 1)]
        self.rows = float(self.sides[0].totals().sum())
        self._squares = float(self.sides[0].totals(self.sides[0].response ** 2).sum())

    def __len__(self) -> int:
        return len(self.sides[0].response)

    @cached_property
    def examples(self) -> Examples:
        features, sizes, response, weight = self._given
        return Examples.of(
            Matrix.beside(list(map(Matrix.one_hot, features, sizes, strict=True))), response, weight
        )

    def begin(self, state: State, step: Step) -> Likelihood:
        if isinstance(state.likelihood, Normal) or not step.learn:
            return state.likelihood
        return state.likelihood.learn(lambda: self._scored(state), step.rng())

    def sums(self, group: int, piece: Piece, state: State, rng: Random | None) -> Sums:
        assert isinstance(piece, slice)
        side, partners = self.sides[group], state.blocks[self.groups[1 - group].features]
        starts, index, rows = side.pattern(piece)
        curvature, target = weighted_sites(
            state.likelihood,
            side.response[rows],
            None if side.weight is None else side.weight[rows],
            lambda: self._scores(group, piece, state, certain=rng is not None),
            rng,
        )
        return Sums(
            weighted_sums(starts, index, target, partners.first),
            weighted_sums(starts, index, curvature, partners.second),
        )

    def moved(self, group: int, piece: Piece, blocks: Blocks) -> None:
        pass

    def end(self, likelihood: Likelihood, misfit: float, rng: Random | None) -> Likelihood:
        if isinstance(likelihood, Normal):  # its residuals come free with the sums
            return Normal.of(self._squares + likelihood.noise * misfit, self.rows, rng)
        return likelihood

    def _scores(self, group: int, piece: slice, state: State, certain: bool) -> tuple[Floats, Floats]:
        own, partners = (state.blocks[self.groups[g].features] for g in (group, 1 - group))
        starts, index, _ = self.sides[group].pattern(piece)
        return own[piece].scores(starts, index, partners, certain)

    def _scored(self, state: State) -> Scored:
        side = self.sides[0]
        parts = self._apply(lambda piece: self._scores(0, piece, state, False), side.chunks)
        weight = np.ones_like(side.response) if side.weight is None else side.weight
        return Scored(side.response, weight, *map(np.concatenate, zip(*parts, strict=True)))
