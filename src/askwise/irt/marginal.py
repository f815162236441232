"""The log posterior of a bank in one dimension, with the abilities integrated out.

A point holds each item's values in turn, and then the mean and the spread of the population.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.irt.curves import Curve, Items
from askwise.irt.grid import Grid, Sheets, by_cell
from askwise.irt.priors import Priors
from askwise.numerics.arrays import Bools, Floats
from askwise.numerics.ascent import Slope
from askwise.numerics.threads import Map

_AT_ONCE = 16  # pieces whose counts are held before they are added up
_CELLS = 1 << 19  # derivatives that are held at once


class Expectation(NamedTuple):
    log_likelihood: float
    logs: Floats  # (categories, items, nodes): of the shares
    counts: Floats  # (categories, items, nodes): the expected numbers of answers


@dataclass(frozen=True)
class Marginal:
    sheets: list[Sheets]
    curve: Curve
    free: Bools  # like a point
    priors: Priors
    nodes: int
    apply: Map

    @property
    def people(self) -> int:
        return sum(len(own.cells) for own in self.sheets)

    def by_item(self, point: NDArray[Any]) -> NDArray[Any]:
        return point[:-2].reshape(len(self.priors.held), -1)

    def split(self, point: Floats) -> tuple[Items, Grid]:
        return Items(self.curve, self.by_item(point)), Grid(self.nodes, *point[-2:])

    def expect(self, point: Floats) -> Expectation | None:
        """None where thresholds are out of order."""
        items, grid = self.split(point)
        if not ((shares := items.shares(grid.nodes)) >= 0).all():
            return None
        table = by_cell(logs := np.log(np.maximum(shares, 1e-300)))

        def count(sheets: Sheets) -> tuple[float, Floats]:
            posterior, total = sheets.posterior(table, grid)
            return total, sheets.counts(posterior)

        total, counts = 0.0, np.zeros(table.shape)
        for some in batched(self.sheets, _AT_ONCE, strict=False):
            for own, part in self.apply(count, some):
                total += own
                counts += part
        return Expectation(total, logs, counts.reshape(logs.shape))

    def scores(self, point: Floats, some: slice = slice(None)) -> Floats:
        """∂ log shares / ∂(an item's values, the mean, the spread), along a new first axis."""
        items, grid = self.split(point)
        gradient = items.take(some).gradient(grid.nodes)
        pull = gradient[0] * items.slopes[some]
        gradient[0] *= grid.nodes
        return np.concatenate([gradient, [pull, pull * grid.standard]])

    def pieces(self) -> Iterator[slice]:
        """Of the items."""
        count, width = self.by_item(self.free).shape
        step = _CELLS // (self.nodes * width * (width + 2)) + 1
        return (slice(start, start + step) for start in range(0, count, step))

    def slope(self, point: Floats) -> Slope[Expectation] | None:
        """Fisher's identity gives the gradient. Its first step is that of EM, sped up along `drifts`."""
        if not (found := self.expect(point)):
            return None
        items, free = self.split(point)[0], self.by_item(self.free)
        imagined, prior = self.priors.imagined(items, self.nodes), self.priors.terms(items.values) * free

        def derive(some: slice) -> tuple[Floats, Floats]:
            scores, counts = self.scores(point, some), found.counts[:, some] + imagined[:, some]
            weighted = scores[:-2] * (np.exp(found.logs[:, some]) * counts.sum(axis=0))
            return np.einsum("pkjq,kjq->jp", scores, counts), np.einsum(
                "pkjq,rkjq->jpr", weighted, scores[:-2]
            )

        gradient, information = map(np.concatenate, zip(*self.apply(derive, self.pieces()), strict=True))
        inverse, drifts = self.inverse(information, point), self.drifts(point)

        def step(pull: Floats) -> Floats:
            return (
                np.r_[np.einsum("jpr,jr->jp", inverse, self.by_item(pull)).ravel(), 0, 0]
                + drifts @ pull @ drifts
            )

        value = found.log_likelihood + np.einsum("kjq,kjq", imagined, found.logs) + prior[0].sum()
        density, pull = self.priors.population(*point[-2:])
        gradient = np.r_[(gradient[:, :-2] + prior[1]).ravel(), gradient[:, -2:].sum(axis=0) + pull]
        return Slope(value + density, gradient * self.free, step, found)

    def inverse(self, information: Floats, point: Floats) -> Floats:
        """Of each item's information (items, values, values) and its prior's, among its free values."""
        free, eye = self.by_item(self.free), np.eye(information.shape[1])
        both, prior = free[:, :, None] & free[:, None], self.priors.terms(self.by_item(point))[2]
        return np.linalg.inv(np.where(both, information + eye * (prior[:, None] + 1e-6), eye)) * both

    def drifts(self, point: Floats) -> Floats:
        """Moves of the whole scale, which only the population resists: each is one standard error long."""
        items, grid = self.split(point)
        shift, stretch = np.zeros((2, *items.values.shape))
        shift[:, 1 : items.categories] = items.slopes * np.linalg.inv(self.curve.contrasts).sum(axis=1)
        stretch[:, :1] = items.slopes
        out = np.zeros((4, len(point)))
        out[0, :-2], out[1, :-2] = grid.spread * shift.ravel(), stretch.ravel() / 2**0.5
        out[2, -2], out[3, -1] = grid.spread, grid.spread / 2**0.5
        return out * self.free / self.people**0.5
