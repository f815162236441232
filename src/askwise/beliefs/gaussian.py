"""A Gaussian belief θ ~ N(m, S), for items whose score is linear in θ.

Item j scores f = g + zᵀθ, where c = (g, z) is itself uncertain. That doubt acts as noise on f, so an
item that few have answered teaches little. An answer y matches the first two moments of the posterior:

    m ← m + S z · ∂ log p(y) / ∂E[f]        S ← S + S z zᵀ S · ∂² log p(y) / ∂E[f]²
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from askwise.beliefs.contract import Answers
from askwise.beliefs.observations import Observation
from askwise.errors import InputError
from askwise.numerics.arrays import Floats, Ints, as_table, multiplicity, pack, unpack
from askwise.numerics.sparse import paired_dots


@dataclass(frozen=True)
class Bank:
    """The items, as all beliefs of one model share them."""

    size: int  # of θ
    first: Floats  # table (items, size + 1): E[c]
    second: Floats  # table (items, packed): E[c cᵀ]
    weights: Floats  # (items,): each item's share of the error that `error_reduction` counts
    observation: Observation

    @cached_property
    def directions(self) -> Floats:
        """E[z], with shape (items, size)."""
        return self.first[:, 1 : self.size + 1].astype(np.float64)

    @cached_property
    def squares(self) -> Floats:
        """A table of E[z] E[z]ᵀ, packed."""
        z = self.directions.astype(np.float32)
        return as_table(pack(z[:, :, None] * z[:, None]))

    @cached_property
    def target(self) -> Floats:
        """G = Σ weight · z zᵀ, so that trace(G S) is the mean squared error of the scores."""
        return unpack(np.einsum("j,jp->p", self.weights, self.squares), self.size)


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

    def __len__(self) -> int:
        return len(self.mean)

    def forecast(self, items: Ints) -> "GaussianForecast":
        return GaussianForecast(self, items)

    def update(self, answers: Answers) -> Self:
        score = self.forecast(answers.item[:, None]).score
        given = ~np.isnan(answers.response)
        slope, curvature = self.bank.observation.evidence(
            np.where(given, answers.response, 0), *(moment[:, 0].astype(np.float64) for moment in score)
        )
        z = self.bank.directions[answers.item]
        direction = np.einsum("nde,ne->nd", self.covariance, z)  # S z
        curvature = np.minimum(curvature, _SUREST / np.einsum("nd,nd->n", direction, z))
        shrinkage = (given * curvature)[:, None, None] * (direction[:, :, None] * direction[:, None])
        return replace(
            self,
            mean=self.mean + (given * slope)[:, None] * direction,
            covariance=self.covariance - shrinkage,
        )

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


_SUREST = 1 - 1e-6  # the share of a variance that one answer may remove: rounding must not take it all


class GaussianForecast:
    """Every quantity is a dot product between a row for the person and a row of one of the bank's tables."""

    def __init__(self, belief: GaussianBelief, items: Ints) -> None:
        self._belief, self._bank, self._items = belief, belief.bank, items
        self._pattern = (
            np.arange(len(belief) + 1) * items.shape[1],
            items.astype(np.int32, copy=False).ravel(),
        )

    def _dots(self, own: Floats, table: Floats) -> Floats:
        return paired_dots(*self._pattern, as_table(own), table).reshape(self._items.shape)

    def _traces(self, matrices: Floats, table: Floats) -> Floats:
        return self._dots(pack(matrices) * multiplicity(matrices.shape[1]), table)

    @cached_property
    def score(self) -> tuple[Floats, Floats]:
        """The mean and variance of f = (1, θ) · c, with doubt about both the person and the item."""
        first = np.column_stack([np.ones(len(self._belief)), self._belief.mean])
        second = first[:, :, None] * first[:, None]
        second[:, 1:, 1:] += self._belief.covariance
        mean = self._dots(first, self._bank.first)
        return mean, np.maximum(self._traces(second, self._bank.second) - mean * mean, 1e-7)

    @cached_property
    def _outlook(self) -> tuple[Floats, Floats]:
        return self._bank.observation.outlook(*self.score)

    @property
    def expected(self) -> Floats:
        return self._outlook[0]

    chance = expected

    @cached_property
    def variance(self) -> Floats:
        return self._traces(self._belief.covariance, self._bank.squares)

    @cached_property
    def information(self) -> Floats:
        return -0.5 * np.log1p(-np.minimum(self._outlook[1] * self.variance, _SUREST))

    @cached_property
    def error_reduction(self) -> Floats:
        """The expected fall in trace(G S), less the part that is the item's own."""
        covariance = self._belief.covariance
        everywhere = self._traces(covariance @ self._bank.target @ covariance, self._bank.squares)
        return self._outlook[1] * (everywhere - self._bank.weights[self._items] * self.variance**2)
