"""Responses that tell between which two cuts f + ε lies, for a standard normal ε."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from askwise.beliefs.observations import RightWrong, half_width
from askwise.errors import InputError, quoted
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.normal import Between, below, density, shares_between

_TYPED = 1e-5  # how far a response may be from its level, as 0.333333 is from a third


@dataclass(frozen=True)
class Graded:
    levels: list[float]  # the responses, rising
    cuts: list[float]
    offers: ClassVar[frozenset[str]] = frozenset()
    even_errors: ClassVar[bool] = True
    noise: ClassVar[float] = 1

    def __post_init__(self) -> None:
        rising = (np.diff(self.levels) > 0).all() and (np.diff(self.cuts) > 0).all()
        if not rising or len(self.cuts) != len(self.levels) - 1:
            raise ValueError("levels and cuts")

    def codes(self, response: Floats) -> Ints:
        return level_codes(self.levels, response).clip(max=len(self.cuts))

    def _gaps(self, mean: Floats, variance: Floats) -> Floats:
        """From the score up to each cut, in standard deviations. The cuts are the first axis."""
        return np.subtract.outer(self.cuts, mean) / np.sqrt(variance + 1)

    def probabilities(self, mean: Floats, variance: Floats) -> Floats:
        """Of each level, along a new first axis."""
        return shares_between(self._gaps(mean, variance))

    def outlook(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        shares = self.probabilities(mean, variance)
        slopes = np.diff(density(self._gaps(mean, variance)), axis=0, prepend=0, append=0)
        information = (slopes**2 / (shares + 1e-12)).sum(axis=0) / (variance + 1)
        return np.einsum("k,k...->...", self.levels, shares), information

    def evidence(self, response: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        edges, codes, spread = np.r_[-np.inf, self.cuts, np.inf], self.codes(response), np.sqrt(variance + 1)
        noise = Between.of((edges[codes] - mean) / spread, (edges[codes + 1] - mean) / spread)
        return noise.mean() / spread, noise.shrinkage() / spread**2

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        """For the response. Its ends are whole levels, so it holds more than `level`."""
        reach = half_width(variance + 1, level)
        lower, upper = np.take(self.levels, np.searchsorted(self.cuts, [mean - reach, mean + reach]))
        return lower, upper

    def draw(self, score: Floats, rng: np.random.Generator) -> Floats:
        return np.take(self.levels, np.searchsorted(self.cuts, rng.normal(score)))

    def check(self, response: float) -> None:
        check_level(response, self.levels)


def level_codes(levels: list[float] | Floats, response: Floats) -> Ints:
    """NaN gets the code after the last."""
    return np.asarray(levels).searchsorted(response - _TYPED)


def check_level(response: float, levels: list[float]) -> None:
    if not any(abs(response - level) <= _TYPED for level in levels):
        shown = quoted((f"{level:g}" for level in levels), 12)
        raise InputError(f"{response:g} is not on this model's scale, which has the levels {shown}.")


_TWO_LEVELS = Graded([0, 1], [0])


class ProbitRightWrong(RightWrong):
    """The response is 1 with probability Φ(f)."""

    def outlook(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        chance, information = _TWO_LEVELS.outlook(mean, variance)
        return chance.clip(1e-6, 1 - 1e-6), information

    def evidence(self, response: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        return _TWO_LEVELS.evidence(response, mean, variance)

    def interval(self, mean: Floats, variance: Floats, level: float) -> tuple[Floats, Floats]:
        reach = half_width(variance, level)
        return below(mean - reach), below(mean + reach)
