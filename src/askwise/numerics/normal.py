"""A standard normal variable, and one that is known to lie between two bounds, which may be infinite."""

from math import prod
from typing import NamedTuple

import numpy as np
lazy from scipy.special import log_ndtr, ndtr, ndtri

from askwise.numerics.arrays import Floats

_FAR = 1e3  # stands for infinity, where 0 · ∞ would be NaN


def standard_normal(rng: np.random.Generator, *shape: int) -> Floats:
    """Float32 draws by Box and Muller's method, which vectorises: three times as fast as NumPy's own."""
    size = prod(shape)
    bits = rng.bit_generator.random_raw(-(-size // 2)).view(np.int32).reshape(2, -1).astype(np.float32)
    radius, angle = np.sqrt(-2 * np.log((abs(bits[0]) + 0.5) * 2**-31)), bits[1] * (np.pi * 2**-31)
    np.multiply(radius, np.sin(angle), out=bits[0])
    np.multiply(radius, np.cos(angle), out=bits[1])
    return bits.ravel()[:size].reshape(shape)


def below(x: Floats) -> Floats:
    """Φ(x)."""
    return ndtr(x)


def shares_between(cuts: Floats) -> Floats:
    """The probability below, between and above cuts that rise along the first axis."""
    return np.diff(below(cuts), axis=0, prepend=0, append=1)


def density(x: Floats) -> Floats:
    return np.exp(-x * x / 2) / (2 * np.pi) ** 0.5


class Between(NamedTuple):
    low: Floats
    high: Floats
    at_low: Floats  # the variable's density at each bound
    at_high: Floats

    @classmethod
    def of(cls, low: Floats, high: Floats) -> Between:
        low, high = np.maximum(low, -_FAR), np.minimum(high, _FAR)
        _, lower, upper = _mirrored(low, high)
        top = log_ndtr(upper)
        log_mass = top + np.log(-np.expm1(log_ndtr(lower) - top)) + np.log(2 * np.pi) / 2
        return cls(low, high, *(np.exp(-bound * bound / 2 - log_mass) for bound in (low, high)))

    def mean(self) -> Floats:
        return self.at_low - self.at_high

    def shrinkage(self) -> Floats:
        """One minus the variance."""
        return np.clip(self.mean() ** 2 - self.low * self.at_low + self.high * self.at_high, 0, 1)


def draw_between(low: Floats, high: Floats, rng: np.random.Generator) -> Floats:
    sign, low, high = _mirrored(low, high)
    least = below(low)
    return sign * np.clip(ndtri(least + (1 - rng.random(len(low))) * (below(high) - least)), low, high)


def _mirrored(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """The same interval or its mirror image, whichever lies to the left, where Φ keeps its digits."""
    right = low > -high
    return np.where(right, -1.0, 1.0), np.where(right, -high, low), np.where(right, -low, high)
