"""How a response depends on its row's score f.

Each likelihood turns a row into a Gaussian site, exp(t f − h f² / 2), with the curvature
h = −E[ℓ″(f)] and the target t = h E[f] + E[ℓ′(f)], where ℓ is the log-likelihood.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import average_sigmoid, logit

Scores = Callable[[], tuple[Floats, Floats]]
"""Computes the mean and variance of each row's score. It is costly, so it is called only if needed."""
Random = np.random.Generator

_LEAST_NOISE = 1e-5  # of a unit variance: float32 sums resolve no less
_TERMS = np.arange(4, dtype=np.float32)[:, None] + 0.5


class Scored(NamedTuple):
    """Rows, with the moments of their scores."""

    response: Floats
    weight: Floats
    mean: Floats
    variance: Floats


class Likelihood(Protocol):
    spread: ClassVar[float]  # the variance of a factor that is expected before any data
    reach: ClassVar[float]  # how far a block may move before its rows' sites no longer hold

    def link(self, mean: float) -> tuple[float, float]:
        """The score that gives this mean response, and its derivative with respect to that mean."""

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        """The curvature and the target of each row."""

    def augment(
        self, response: Floats, scores: Scores, weight: Floats | None, rng: Random
    ) -> tuple[Floats, Floats]:
        """Sites that are exact given a draw of some latent variable, for Gibbs sampling."""

    def learn(self, rows: Callable[[], Scored], rng: Random | None = None) -> Likelihood:
        """The best likelihood of this kind for these rows, or with `rng` a draw from its posterior."""


def weighted_sites(
    likelihood: Likelihood, response: Floats, weight: Floats | None, scores: Scores, rng: Random | None = None
) -> tuple[Floats, Floats]:
    """A row of weight 2 counts as two. With `rng`, the sites are those of a Gibbs sampler."""
    sites = likelihood.augment(response, scores, weight, rng) if rng else likelihood.sites(response, scores)
    return sites if weight is None else (sites[0] * weight, sites[1] * weight)


def slopes(likelihood: Likelihood, response: Floats, score: Floats) -> Floats:
    """ℓ′(f), for gradient methods."""
    curvature, target = likelihood.sites(response, lambda: (score, np.zeros_like(score)))
    return target - curvature * score


def standard_scale(values: Floats, weight: Floats | None) -> tuple[float, float]:
    """The mean and the standard deviation, which `Normal` expects to be 0 and 1. Any unit then fits alike."""
    centre, span = float(np.average(values, weights=weight)), float(np.ptp(values))
    deviations = values - centre
    deviations /= span or 1  # first, so that no square overflows
    return centre, span * float(np.average(np.square(deviations, out=deviations), weights=weight)) ** 0.5 or 1


@dataclass(frozen=True)
class Normal:
    """y ~ N(f, noise), for responses scaled to a mean square of 1."""

    noise: float = 0.75
    spread: ClassVar[float] = 0.065
    reach: ClassVar[float] = np.inf

    @classmethod
    def of(cls, squares: float, rows: float, rng: Random | None) -> Normal:
        """From Σ E[(y − f)²] over that many rows."""
        return cls(max(float(squares / (rng.chisquare(rows + 2) if rng else rows)), _LEAST_NOISE))

    def link(self, mean: float) -> tuple[float, float]:
        return mean, 1

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        return np.full(len(response), 1 / self.noise, np.float32), response * np.float32(1 / self.noise)

    def augment(
        self, response: Floats, scores: Scores, weight: Floats | None, rng: Random
    ) -> tuple[Floats, Floats]:
        return self.sites(response, scores)

    def learn(self, rows: Callable[[], Scored], rng: Random | None = None) -> Normal:
        response, weight, mean, variance = rows()
        squares = weight * ((response - mean) ** 2 + variance)
        return self.of(squares.sum(dtype=float), weight.sum(dtype=float), rng)


@dataclass(frozen=True)
class Logit:
    """y ~ Bernoulli(σ(f))."""

    spread: ClassVar[float] = 0.2
    reach: ClassVar[float] = 1.0

    def link(self, mean: float) -> tuple[float, float]:
        return logit(mean), 1 / (mean * (1 - mean))

    def sites(self, response: Floats, scores: Scores) -> tuple[Floats, Floats]:
        mean, variance = scores()
        chance, slope = average_sigmoid(mean, variance)
        return slope, slope * mean + response - chance

    def augment(
        self, response: Floats, scores: Scores, weight: Floats | None, rng: Random
    ) -> tuple[Floats, Floats]:
        # Pólya-Gamma (Polson, Scott & Windle 2013) is a series of gammas. Small terms get their mean.
        half = np.maximum(abs(scores()[0]) / 2, 1e-3)
        scales = 1 / (2 * np.pi**2 * _TERMS**2 + 2 * half * half)
        if weight is None:
            gammas = rng.standard_exponential(scales.shape, np.float32)
        else:
            gammas = rng.standard_gamma(weight, scales.shape, np.float32) / weight
        return np.tanh(half) / (4 * half) + np.einsum("kn,kn->n", gammas - 1, scales), response - 0.5

    def learn(self, rows: Callable[[], Scored], rng: Random | None = None) -> Logit:
        return self
