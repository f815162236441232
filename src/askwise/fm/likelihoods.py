"""How a response depends on its row's score f.

Each likelihood turns a row into a Gaussian site, exp(t f − h f² / 2), with the curvature
h = −E[ℓ″(f)] and the target t = h E[f] + E[ℓ′(f)], where ℓ is the log-likelihood.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import average_sigmoid

Scores = Callable[[], tuple[Floats, Floats]]
"""Computes the mean and variance of each row's score. It is costly, so it is called only if needed."""

_LEAST_NOISE = 1e-5  # of a unit variance: float32 sums resolve no less


class Likelihood(Protocol):
    spread: ClassVar[float]  # the variance of a factor that is expected before any data
    reach: ClassVar[float]  # how far a block may move before its rows' sites no longer hold

    def link(self, mean: float) -> tuple[float, float]:
        """The score that gives this mean response, and its derivative with respect to that mean."""

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        """The curvature and the target of each row."""

    def learn(self, misfit: float) -> "Likelihood":
        """The best likelihood of this kind, given the mean over rows of E[h f² − 2 t f]."""


@dataclass(frozen=True)
class Normal:
    """y ~ N(f, noise), for responses scaled to a mean square of 1."""

    noise: float = 0.75
    spread: ClassVar[float] = 0.065
    reach: ClassVar[float] = np.inf

    def link(self, mean: float) -> tuple[float, float]:
        return mean, 1

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        return np.full(len(response), 1 / self.noise, np.float32), response * np.float32(1 / self.noise)

    def learn(self, misfit: float) -> "Normal":
        return Normal(max(1 + self.noise * misfit, _LEAST_NOISE))  # E[(y − f)²]


@dataclass(frozen=True)
class Logit:
    """y ~ Bernoulli(σ(f))."""

    spread: ClassVar[float] = 0.2
    reach: ClassVar[float] = 1.0

    def link(self, mean: float) -> tuple[float, float]:
        return np.log(mean / (1 - mean)), 1 / (mean * (1 - mean))

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        mean, variance = scores()
        chance, slope = average_sigmoid(mean, variance)
        return slope, slope * mean + response - chance

    def learn(self, misfit: float) -> "Logit":
        return self
