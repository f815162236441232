"""A Gaussian belief θ ~ N(m, S), for items whose score is linear in θ.

Item j scores f = g + zᵀθ, where c = (g, z) is itself uncertain. That doubt acts as noise on f, so an
item that few have answered teaches little. An answer y matches the first two moments of the posterior:

    m ← m + S z · ∂ log p(y) / ∂E[f]        S ← S + S z zᵀ S · ∂² log p(y) / ∂E[f]²
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from askwise.beliefs.contract import Answers
from askwise.beliefs.observations import Observation
from askwise.errors import InputError
from askwise.numerics.arrays import Floats, Ints, as_table, pack, unpack
from askwise.numerics.gaussians import SUREST, moment_rows, observe, trace_rows
from askwise.numerics.lazy import lazy
from askwise.numerics.sparse import paired_dots, weighted_sums

_SAMPLE = 256


@dataclass(frozen=True)
class Bank:
    """The items, as all beliefs of one model share them."""

    size: int  # of θ
    first: Floats  # table (items, size + 1): E[c]
    second: Floats  # table (items, packed): E[c cᵀ]
    weights: Floats  # (items,): each item's share of the error that `error_reduction` counts
    observation: Observation

    @lazy
    def directions(self) -> Floats:
        """E[z], with shape (items, size)."""
        return self.first[:, 1 : self.size + 1].astype(np.float64)

    @lazy
    def squares(self) -> Floats:
        """A table of E[z] E[z]ᵀ, packed."""
        z = self.directions.astype(np.float32)
        return as_table(pack(z[:, :, None] * z[:, None]))

    @lazy
    def target(self) -> Floats:
        """G = Σ weight · z zᵀ, so that trace(G S) is the mean squared error of the scores."""
        return unpack(np.einsum("j,jp->p", self.weights, self.squares), self.size)

    @lazy
    def sample(self) -> tuple[Ints, Floats]:
        """Some items and weights that stand for the whole bank, at a bounded cost."""
        if len(self.weights) <= _SAMPLE:
            return np.arange(len(self.weights)), self.weights
        drawn = np.cumsum(self.weights).searchsorted((np.arange(_SAMPLE) + 0.5) / _SAMPLE)
        items, counts = np.unique(drawn, return_counts=True)
        return items, counts / _SAMPLE


@dataclass(frozen=True)
class GaussianBelief:
    bank: Bank
    mean: Floats  # (people, size)
    covariance: Floats  # (people, size, size)

    @property
    def offers(self) -> frozenset[str]:
        return (
            frozenset({"expected", "variance", "information", "error_reduction"})
            | self.bank.observation.offers
        )

    @lazy
    def moments(self) -> tuple[Floats, Floats]:
        return moment_rows(self.mean, self.covariance)

    def __len__(self) -> int:
        return len(self.mean)

    def forecast(self, items: Ints) -> "GaussianForecast":
        if (
            items.shape[:-1] != (len(self),)
            or items.min(initial=0) < 0
            or items.max(initial=0) >= len(self.bank.first)
        ):
            raise IndexError("Expected one row of the bank's item numbers for each person.")
        return GaussianForecast(self, items)

    def update(self, answers: Answers) -> Self:
        score = self.forecast(answers.item[:, None]).score
        given = ~np.isnan(answers.response)
        slope, curvature = self.bank.observation.evidence(
            np.where(given, answers.response, 0), *(moment[:, 0].astype(np.float64) for moment in score)
        )
        mean, covariance = observe(
            self.mean, self.covariance, self.bank.directions[answers.item], given * slope, given * curvature
        )
        return type(self)(self.bank, mean, covariance)

    def select(self, people: Ints) -> Self:
        return replace(self, mean=self.mean[people], covariance=self.covariance[people])

    def state(self) -> dict[str, Any]:
        return {"mean": self.mean.tolist(), "covariance": self.covariance.tolist()}

    def restore(self, state: dict[str, Any]) -> Self:
        mean, covariance = np.array(state["mean"], float), np.array(state["covariance"], float)
        if mean.shape != (len(mean), self.bank.size) or covariance.shape != (*mean.shape, self.bank.size):
            raise InputError(
                "This belief comes from a model of another rank. Load the model that it began with."
            )
        return replace(self, mean=mean, covariance=covariance)


class GaussianForecast:
    """Every quantity is a dot product between a row for the person and a row of one of the bank's tables."""

    def __init__(self, belief: GaussianBelief, items: Ints) -> None:
        self._belief, self._bank, self._items = belief, belief.bank, items
        self._pattern = (
            np.arange(len(belief) + 1) * items.shape[1],
            items.astype(np.int32, copy=False).ravel(),
        )

    def _dots(self, own: Floats, table: Floats) -> Floats:
        return paired_dots(*self._pattern, own, table).reshape(self._items.shape)

    @lazy
    def score(self) -> tuple[Floats, Floats]:
        """The mean and variance of f = (1, θ) · c, with doubt about both the person and the item."""
        first, second = self._belief.moments
        mean = self._dots(first, self._bank.first)
        return mean, np.maximum(self._dots(second, self._bank.second) - mean * mean, 1e-7)

    @lazy
    def _outlook(self) -> tuple[Floats, Floats]:
        return self._bank.observation.outlook(*self.score)

    @property
    def expected(self) -> Floats:
        return self._outlook[0]

    @property
    def chance(self) -> Floats:
        return self.expected

    @lazy
    def variance(self) -> Floats:
        return self._dots(trace_rows(self._belief.covariance), self._bank.squares)

    @lazy
    def information(self) -> Floats:
        return -0.5 * np.log1p(-np.minimum(self._outlook[1] * self.variance, SUREST))

    @lazy
    def error_reduction(self) -> Floats:
        """The expected fall in trace(G S), less the part that is the item's own."""
        belief, bank, curvature = self._belief, self._bank, self._outlook[1]
        own = bank.weights[self._items]
        if bank.observation.even_errors:
            target = bank.target
        else:  # an error in a score costs log loss in proportion to this person's curvature there
            items, weights = bank.sample
            others = GaussianForecast(belief, np.tile(items, (len(belief), 1)))
            costs = (others._outlook[1] * weights).astype(np.float32).ravel()
            target = unpack(weighted_sums(*others._pattern, costs, bank.squares).astype(float), bank.size)
            own *= curvature
        everywhere = self._dots(trace_rows(belief.covariance @ target @ belief.covariance), bank.squares)
        return curvature * (everywhere - own * self.variance**2)
