"""A Gaussian belief θ ~ N(m, S), for items whose score is linear in θ.

Item j scores f = g + zᵀθ, where c = (g, z) is itself uncertain. That doubt acts as noise on f, so an
item that few have answered teaches little. An answer y matches the first two moments of the posterior:

    m ← m + S z · ∂ log p(y) / ∂E[f]        S ← S + S z zᵀ S · ∂² log p(y) / ∂E[f]²
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from askwise.beliefs.candidates import ALWAYS, Candidates
from askwise.beliefs.contract import Answers, Estimate, Imagined
from askwise.beliefs.observations import Observation
from askwise.errors import InputError
from askwise.numerics.arrays import Bools, Floats, Ints, as_table, evenly, pack, unpack
from askwise.numerics.gaussians import SUREST, moment_rows, observe, trace_rows
from askwise.numerics.sparse import weighted_sums

_SAMPLE = 256
_SCORED = 2048  # items that stand for a larger bank in the expected score
_BALL = np.array([[-0.3162, 0.3162], [1 / 6, 1 / 6]])  # Gauss's nodes and weights for (1 − |s|)² / 2


@dataclass(frozen=True)
class Bank:
    """The items, as all beliefs of one model share them."""

    size: int  # of θ
    first: Floats  # table (items, size + 1): E[c]
    second: Floats  # table (items, packed): E[c cᵀ]
    weights: Floats  # (items,): each item's share of the error that `error_reduction` counts
    observation: Observation
    mean: Floats  # (size,): of the population
    covariance: Floats
    familiarity: Floats  # (items,)

    def start(self, people: int) -> GaussianBelief:
        return GaussianBelief(self, self.mean[None], self.covariance[None]).select(np.zeros(people, int))

    @cached_property
    def places(self) -> Floats:
        variances, axes = np.linalg.eigh(self.covariance)
        spreads = np.einsum("jd,de->je", self.directions, axes * np.sqrt(variances.clip(min=0)))
        return np.column_stack([self.first[:, 0] + np.einsum("jd,d->j", self.directions, self.mean), spreads])

    @cached_property
    def lengths(self) -> Floats:
        """The variance of each item's score in the population."""
        return np.square(self.places[:, 1:]).sum(axis=1).astype(np.float32)

    @cached_property
    def scored(self) -> Ints:
        """The items that have answers, or an even spread of them from the hardest to the easiest."""
        items = np.flatnonzero(self.weights)
        return evenly(items[self.places[items, 0].argsort()], _SCORED)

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

    @cached_property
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
    measure = "expected score"
    learns = False

    @property
    def offers(self) -> frozenset[str]:
        return ALWAYS | self.bank.observation.offers

    @property
    def places(self) -> Floats:
        return self.bank.places

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        return moment_rows(self.mean, self.covariance)

    def __len__(self) -> int:
        return len(self.mean)

    def forecast(self, items: Ints | None = None) -> GaussianForecast:
        return GaussianForecast(self, items)

    def at(self, time: float) -> Self:
        return self

    def estimate(self) -> Estimate:
        """The mean response to the bank. Its error takes each curve's secant over a standard deviation."""
        forecast, bank = self.forecast(np.tile(self.bank.scored, (len(self), 1))), self.bank
        (mean, variance), reach = forecast.score, np.sqrt(forecast.variance.clip(min=1e-4))
        low, high = (
            bank.observation.outlook(mean + side, (variance - reach**2).clip(min=0))[0]
            for side in (-reach, reach)
        )
        slopes = ((high - low) / (2 * reach * len(bank.scored))).astype(np.float32)
        pull = weighted_sums(*forecast.pattern, slopes.ravel(), bank.first)[:, 1 : bank.size + 1]
        error = np.sqrt(np.einsum("pd,pde,pe->p", pull, self.covariance, pull).clip(min=0))
        return Estimate(forecast.expected.mean(axis=1, dtype=float), error)

    def update(self, answers: Answers) -> Self:
        score = self.forecast(answers.item[:, None]).score
        given = ~np.isnan(answers.response)
        slope, curvature = self.bank.observation.evidence(
            np.where(given, answers.response, 0), *(moment[:, 0].astype(np.float64) for moment in score)
        )
        return self._observing(answers.item, given * slope, given * curvature)

    def anticipate(self, items: Ints) -> Self:
        curvature = self.forecast(items[:, None]).outlook[1][:, 0].astype(np.float64)
        return self._observing(items, np.zeros(len(items)), curvature)

    def _observing(self, items: Ints, slope: Floats, curvature: Floats) -> Self:
        return type(self)(
            self.bank, *observe(self.mean, self.covariance, self.bank.directions[items], slope, curvature)
        )

    def _shifted(self, noise: Floats) -> Floats:
        """The means, moved by standard normal `noise` of the shape (people or 1, draws, size)."""
        variances, axes = np.linalg.eigh(self.covariance)
        return self.mean[:, None] + noise @ (axes * np.sqrt(variances.clip(min=0))[:, None] @ axes.mT)

    def draws(self, count: int) -> Self:
        noise = np.random.default_rng(0).standard_normal((1, count // 2, self.bank.size))
        mean = self._shifted(np.concatenate([noise, -noise], axis=1)).reshape(-1, self.bank.size)
        return replace(self, mean=mean, covariance=self.covariance.repeat(count, axis=0))

    def imagine(self, rng: np.random.Generator) -> Imagined:
        mean = self._shifted(rng.standard_normal((len(self), 1, self.bank.size)))[:, 0]
        truth = replace(self, mean=mean, covariance=0 * self.covariance)

        def respond(items: Ints, asked: Bools) -> Floats:
            score, doubt = (moment[:, 0] for moment in truth.forecast(items[:, None]).score)
            response = self.bank.observation.draw(rng.normal(score, np.sqrt(doubt)).astype(np.float32), rng)
            return np.where(asked, response, np.nan)

        return Imagined(cache(lambda: truth.estimate().value), respond)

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


class GaussianForecast(Candidates):
    """Every quantity is a dot product between a row for the person and a row of one of the bank's tables."""

    def __init__(self, belief: GaussianBelief, items: Ints | None) -> None:
        super().__init__(items, len(belief), belief.bank.familiarity, belief.offers)
        self._belief, self._bank = belief, belief.bank

    @cached_property
    def score(self) -> tuple[Floats, Floats]:
        """The mean and variance of f = (1, θ) · c, with doubt about both the person and the item."""
        first, second = self._belief.moments
        mean = self.dots(first, self._bank.first)
        return mean, np.maximum(self.dots(second, self._bank.second) - mean * mean, 1e-7)

    @cached_property
    def outlook(self) -> tuple[Floats, Floats]:
        return self._bank.observation.outlook(*self.score)

    @property
    def expected(self) -> Floats:
        return self.outlook[0]

    @property
    def chance(self) -> Floats:
        return self.expected

    @cached_property
    def variance(self) -> Floats:
        return self.dots(trace_rows(self._belief.covariance), self._bank.squares)

    @cached_property
    def information(self) -> Floats:
        return -0.5 * np.log1p(-np.minimum(self.outlook[1] * self.variance, SUREST))

    @cached_property
    def error_reduction(self) -> Floats:
        """The expected fall in trace(G S), less the part that is the item's own."""
        belief, bank, curvature = self._belief, self._bank, self.outlook[1]
        own = self.each(bank.weights)
        if bank.observation.even_errors:
            target = bank.target
        else:  # an error in a score costs log loss in proportion to this person's curvature there
            items, weights = bank.sample
            others = GaussianForecast(belief, np.tile(items, (len(belief), 1)))
            costs = (others.outlook[1] * weights).astype(np.float32).ravel()
            target = unpack(weighted_sums(*others.pattern, costs, bank.squares).astype(float), bank.size)
            own = own * curvature
        everywhere = self.dots(trace_rows(belief.covariance @ target @ belief.covariance), bank.squares)
        return curvature * (everywhere - own * self.variance**2)

    @cached_property
    def _centre(self) -> Floats:
        return self.dots(self._belief.moments[0], self._bank.first)

    def _curvature(self, score: Floats) -> Floats:
        return self._bank.observation.outlook(score, np.zeros_like(score))[1]

    @cached_property
    def fisher(self) -> Floats:
        """det(S⁻¹ + h z zᵀ) / det(S⁻¹) − 1."""
        return self._curvature(self._centre) * self.variance

    @cached_property
    def fisher_trace(self) -> Floats:
        """On axes along which the population is standard normal."""
        return self._curvature(self._centre) * self.each(self._bank.lengths)

    def divergence(self, radius: Floats) -> Floats:
        """Along the item's own direction, where KL(f ‖ f + t) = ∫ (t − s) h(f + s) ds from 0 to t."""
        radius, lengths = radius[:, None].astype(np.float32), self.each(self._bank.lengths)
        reach = radius * np.sqrt(lengths)
        mean = sum(weight * self._curvature(self._centre + node * reach) for node, weight in _BALL.T.tolist())
        return radius**3 * lengths * mean
