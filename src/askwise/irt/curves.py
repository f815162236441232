"""Response curves: the probability of each category, given an item's score x = slopes · θ.

`rest` holds the item's other parameters along its first axis, intercepts first, and broadcasts with x.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.numerics.logistic import sigmoid

ABSENT = -200.0  # an intercept this low, or lower, belongs to a category that the item lacks


class Curve(Protocol):
    @property
    def contrasts(self) -> Floats:
        """M such that the difficulties are −M intercepts / slope."""

    def shares(self, x: Floats, rest: Floats) -> Floats:
        """With the categories along a new first axis."""

    def gradient(self, x: Floats, rest: Floats) -> Floats:
        """Of the logarithms of the shares, with respect to x and then `rest`, along one more axis."""

    def guess(self, counts: Floats) -> Floats:
        """A first `rest` for items of slope 1, from the counts (categories, items)."""


@dataclass(frozen=True)
class Cumulative:
    """P(Y ≥ k) = σ(x + d_k): Samejima's graded model, and with two categories the 2PL."""

    categories: int

    @property
    def contrasts(self) -> Floats:
        return np.eye(self.categories - 1)

    def shares(self, x: Floats, rest: Floats) -> Floats:
        # As products, which keep their digits where differences of sigmoids would not.
        above = sigmoid(x + rest)
        out = np.concatenate([np.ones_like(above[:1]), above])
        out[:-1] *= sigmoid(-x - rest)
        out[1:-1] *= -np.expm1(np.diff(rest, axis=0))
        return out

    def gradient(self, x: Floats, rest: Floats) -> Floats:
        above, cuts = sigmoid(x + rest), np.arange(len(rest))
        out = np.zeros((self.categories, self.categories, *above.shape[1:]))
        out[cuts + 1, cuts + 1], out[cuts + 1, cuts] = 1 - above, -above
        out[0] = out[1:].sum(axis=0)
        squeeze = 1 / np.expm1(-np.diff(rest, axis=0))
        out[cuts[1:], cuts[1:]] += squeeze
        out[cuts[1:] + 1, cuts[1:]] -= squeeze
        return out

    def guess(self, counts: Floats) -> Floats:
        below = counts.cumsum(axis=0)
        return 1.2 * np.log(below[-1] / below[:-1] - 1)


class Guessing(Cumulative):
    """P(right) = g + (1 − g) σ(x + d), where `rest` is d and the logit of g: the 3PL."""

    def shares(self, x: Floats, rest: Floats) -> Floats:
        wrong, right = super().shares(x, rest[:1]) * sigmoid(-rest[1])
        return np.array([wrong, right + sigmoid(rest[1])])

    def gradient(self, x: Floats, rest: Floats) -> Floats:
        (wrong, right), known, lucky = self.shares(x, rest), sigmoid(x + rest[0]), sigmoid(rest[1])
        falls = np.array(np.broadcast_arrays(known, known, lucky))
        return np.stack([-falls, falls * wrong / right], axis=1)

    def guess(self, counts: Floats) -> Floats:
        return np.array([super().guess(counts)[0] - 0.5, np.full(counts.shape[1], -1.5)])


@dataclass(frozen=True)
class Steps:
    """P(Y = k) ∝ exp(points_k · x + d_k), with points_0 = d_0 = 0: Masters's partial credit model."""

    points: tuple[float, ...]

    @property
    def contrasts(self) -> Floats:
        size = len(self.points) - 1
        return (np.eye(size) - np.eye(size, k=-1)) / np.diff(self.points)[:, None]

    def shares(self, x: Floats, rest: Floats) -> Floats:
        logs = np.multiply.outer(self.points, x + 0 * rest[0])
        logs[1:] += rest
        out = np.exp(np.maximum(logs - logs.max(axis=0), -700))
        return out / out.sum(axis=0)

    def gradient(self, x: Floats, rest: Floats) -> Floats:
        shares = self.shares(x, rest)
        features = np.r_[[self.points], np.eye(len(shares))[1:]]
        return (features.T - np.tensordot(features, shares, 1).T[..., None, :]).T

    def guess(self, counts: Floats) -> Floats:
        return np.log(counts[1:] / counts[0])


class Items(NamedTuple):
    """A bank, whose `values` hold each item's slopes and then its `rest`."""

    curve: Curve
    values: Floats
    dimensions: int = 1

    @property
    def categories(self) -> int:
        return len(self.curve.contrasts) + 1

    @property
    def slopes(self) -> Floats:
        return self.values[:, : self.dimensions]

    @property
    def rest(self) -> Floats:
        return self.values[:, self.dimensions :].T

    @property
    def intercepts(self) -> Floats:
        return self.rest[: self.categories - 1].T

    @property
    def absent(self) -> Bools:
        return self.intercepts <= ABSENT

    def take(self, items: slice | Ints) -> Items:
        return self._replace(values=self.values[items])

    def shares(self, abilities: Floats) -> Floats:
        """In one dimension, with the shape (categories, items, abilities)."""
        return self.curve.shares(self.slopes * abilities, self.rest[..., None])

    def gradient(self, abilities: Floats) -> Floats:
        return self.curve.gradient(self.slopes * abilities, self.rest[..., None])

    def pulls(self, abilities: Floats) -> Floats:
        """∂ log shares / ∂θ."""
        return self.slopes * self.gradient(abilities)[0]

    def information(self, abilities: Floats) -> Floats:
        """Fisher's, with the shape (items, abilities)."""
        return (self.shares(abilities) * self.pulls(abilities) ** 2).sum(axis=0)


def without(intercepts: Floats, absent: Bools) -> Floats:
    """The intercepts (items, cuts), with those of absent categories out of reach and still in order."""
    return np.where(absent, ABSENT - np.arange(intercepts.shape[1]), intercepts)
