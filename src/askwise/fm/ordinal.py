"""Ordered responses 0, 1, 2, …: the number of cuts that lie below f + ε, for a standard normal ε."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from askwise.fm.likelihoods import Random, Scored, Scores
from askwise.numerics.arrays import Floats
from askwise.numerics.normal import Between, draw_between, shares_between
from askwise.numerics.tabulated import GRID, average, histogram

_USUAL_SPREAD = 1.25  # of f + ε, before any fit


@dataclass(frozen=True, eq=False)
class Ordinal:
    cuts: Floats
    spread: ClassVar[float] = 0.09
    reach: ClassVar[float] = 1.0

    @classmethod
    def of(cls, counts: Floats) -> Ordinal:
        """A start, from how often each category occurs."""
        shares = (counts + 0.5) / (counts + 0.5).sum()
        return cls(np.array([NormalDist(0, _USUAL_SPREAD).inv_cdf(share) for share in shares.cumsum()[:-1]]))

    @cached_property
    def _edges(self) -> Floats:
        return np.r_[-np.inf, self.cuts, np.inf]

    @cached_property
    def _noise(self) -> Between:
        """ε given each category, at each score of the grid."""
        return Between.of(self._edges[:-1, None] - GRID, self._edges[1:, None] - GRID)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        """ℓ′ and −ℓ″."""
        return self._noise.mean(), self._noise.shrinkage()

    def link(self, mean: float) -> tuple[float, float]:
        shares = shares_between(self.cuts / _USUAL_SPREAD)
        return 0, _USUAL_SPREAD / float(shares @ (np.arange(len(shares)) - mean) ** 2) ** 0.5

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        codes, (mean, variance) = response.astype(np.int32), scores()
        slope, curvature = (average(table, codes, mean, variance) for table in self._tables)
        return curvature, curvature * mean + slope

    def augment(
        self, response: Floats, scores: Scores, weight: Floats | None, rng: Random
    ) -> tuple[Floats, Floats]:
        codes, (mean, variance) = response.astype(np.int32), scores()
        noise = draw_between(self._edges[codes] - mean, self._edges[codes + 1] - mean, rng)
        if weight is not None:  # the mean and variance of the average of that many draws
            centre = average(self._tables[0], codes, mean, variance)
            noise = centre + (noise - centre) / np.sqrt(weight)
        return np.ones(len(codes), np.float32), (mean + noise).astype(np.float32)

    def learn(self, rows: Callable[[], Scored], rng: Random | None = None) -> Ordinal:
        """One Newton step on the cuts; a draw adds the noise of the Laplace approximation."""
        response, weight, mean, variance = rows()
        mass = histogram(len(self.cuts) + 1, response.astype(np.int32), weight, mean, variance)
        mass[:, len(GRID) // 2] += 0.5  # keeps a category that is absent from these rows open
        low, high, at_low, at_high = self._noise

        def total(values: Floats) -> Floats:
            return (mass * values).sum(axis=1)

        gradient = total(at_high)[:-1] - total(at_low)[1:]
        diagonal = total(at_high * (at_high + high))[:-1] + total(at_low * (at_low - low))[1:]
        beside = np.diag(total(at_low * at_high)[1:-1], 1)
        curvature = np.diag(diagonal + 1e-3) - beside - beside.T
        if rng:
            gradient += np.linalg.cholesky(curvature) @ rng.standard_normal(len(gradient))
        step, together = np.linalg.solve(curvature, np.column_stack([gradient, np.ones(len(gradient))])).T
        if rng:  # the cuts keep their mean, or they and the biases would drift together from draw to draw
            step -= together * step.sum() / together.sum()
        closing = np.max(-np.diff(step) / np.diff(self.cuts), initial=0)
        return replace(self, cuts=self.cuts + step / max(1, 2 * closing, abs(step).max()))


class Probit(Ordinal):
    """y ~ Bernoulli(Φ(f)): two categories, with the cut fixed at 0."""

    def __init__(self) -> None:
        super().__init__(np.zeros(1))

    def link(self, mean: float) -> tuple[float, float]:
        score = NormalDist().inv_cdf(mean)
        return score, 1 / NormalDist().pdf(score)

    def learn(self, rows: Callable[[], Scored], rng: Random | None = None) -> Probit:
        return self
