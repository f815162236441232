"""How a response reveals a score f ~ N(mean, variance). All arrays are elementwise."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, Protocol

import numpy as np

from askwise.errors import InputError
from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import FINE_RULE, average_sigmoid, sigmoid

_NODES, _WEIGHTS = FINE_RULE


class Observation(Protocol):
    offers: ClassVar[frozenset[str]]  # fields of a forecast that only this kind of response has
    even_errors: ClassVar[bool]  # an error in a score costs the same wherever the score lies

    @property
    def noise(self) -> float:
        """The variance that an interval adds to that of the score."""

    def outlook(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The expected response, and the curvature that `evidence` is expected to find."""

    def evidence(self, response: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The slope of log p(response) in the mean of f, and its curvature with the sign turned."""

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]: ...

    def draw(self, score: Floats, rng: np.random.Generator) -> Floats:
        """Responses, given their scores."""

    def check(self, response: float) -> None:
        """Refuse a response that cannot have been meant."""


def half_width(variance: Floats, level: float) -> Floats:
    return NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variance, dtype=np.float64)


@dataclass(frozen=True)
class Rating:
    """response = centre + unit · (f + ε), where ε has the variance `noise`."""

    centre: float
    unit: float
    noise: float
    low: float  # the extremes of the training responses,
    high: float
    bounded: bool  # and whether they are the ends of a scale
    offers: ClassVar[frozenset[str]] = frozenset()
    even_errors: ClassVar[bool] = True

    def _on_scale(self, score: Floats) -> Floats:
        response = self.centre + self.unit * score.astype(np.float64)
        return response.clip(self.low, self.high) if self.bounded else response

    def outlook(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        return self._on_scale(mean), 1 / (variance + self.noise)

    def evidence(self, response: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        curvature = 1 / (variance + self.noise)
        return curvature * ((response - self.centre) / self.unit - mean), curvature

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        """For the response."""
        reach = half_width(variance + self.noise, level)
        return self._on_scale(mean - reach), self._on_scale(mean + reach)

    def draw(self, score: Floats, rng: np.random.Generator) -> Floats:
        return self.centre + self.unit * rng.normal(score, self.noise**0.5)

    def check(self, response: float) -> None:
        margin = (1 if self.bounded else 3) * (self.high - self.low)
        if not self.low - margin < response < self.high + margin:
            raise InputError(
                f"{response:g} is far off this model's scale, which runs from {self.low:g} to {self.high:g}."
            )


@dataclass(frozen=True)
class RightWrong:
    """The response is 1 with probability σ(f)."""

    positive_from: float | None = None  # where the training ratings were cut in two, if they were
    offers: ClassVar[frozenset[str]] = frozenset({"chance"})
    even_errors: ClassVar[bool] = False
    noise: ClassVar[float] = 0

    def outlook(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        chance, slope = average_sigmoid(mean, variance)
        chance = np.clip(chance, 1e-6, 1 - 1e-6)  # float32 would round to certainty
        return chance, slope * slope / (chance * (1 - chance))

    def evidence(self, response: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        # With ℓ = log σ(±f), over the posterior of f: slope = E[ℓ′], curvature = −E[ℓ″] − Var[ℓ′].
        sign = 2 * response - 1
        fit = sigmoid(sign[:, None] * (mean[:, None] + np.sqrt(variance)[:, None] * _NODES))
        mass = fit * _WEIGHTS
        missed = mass * (1 - fit)
        miss, miss_squared = np.array([missed.sum(1), (missed * (1 - fit)).sum(1)]) / mass.sum(1)
        return sign * miss, np.maximum(miss - 2 * miss_squared + miss**2, 0)

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        """For the probability."""
        reach = half_width(variance, level)
        return sigmoid(mean - reach), sigmoid(mean + reach)

    def draw(self, score: Floats, rng: np.random.Generator) -> Floats:
        return 1.0 * (rng.random(len(score)) < self.outlook(score, np.zeros_like(score))[0])

    def check(self, response: float) -> None:
        if response not in (0, 1):
            cut = (
                ""
                if self.positive_from is None
                else f" Pass whether the rating is {self.positive_from:g} or more."
            )
            raise InputError(f"This model takes right/wrong answers, as 1 or 0, not {response:g}.{cut}")
