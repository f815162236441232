"""Weak priors for a calibration in one dimension."""

from typing import NamedTuple

import numpy as np

from askwise.irt.curves import Items
from askwise.numerics.arrays import Bools, Floats

_SCALE = 1.5  # of the Cauchy prior of a slope, as a multiple of its centre
_MEAN, _LOG_SPREAD = 2.0, 0.6  # the standard deviations of a population's mean, and of its spread's logarithm


class Priors(NamedTuple):
    held: Bools  # the items that have them
    usual: Floats  # how often each category occurs in the whole bank
    guessing: tuple[float, float] | None  # the mean and standard deviation of the logit
    people: bool  # whether the population has one
    slope: float = 1.0  # the centre

    def imagined(self, items: Items, nodes: int) -> Floats:
        """An average person's answer, shared among the categories, keeps thresholds finite and in order."""
        shares = np.r_[[self.held], self.held & ~items.absent.T] * self.usual[:, None]
        out = np.zeros((*shares.shape, nodes))
        out[..., nodes // 2 - 1 : nodes // 2 + 1] = (shares / shares.sum(axis=0).clip(min=1e-9) / 2)[
            ..., None
        ]
        return out

    def terms(self, values: Floats) -> Floats:
        """For each value, its log density, the slope of that, and a positive stand-in for its curvature."""
        out, gap, scale = (
            np.zeros((3, *values.shape)),
            self.held * (values[:, 0] - self.slope),
            _SCALE * self.slope,
        )
        wide = scale**2 + gap**2
        out[:, :, 0] = np.log(scale**2 / wide), -2 * gap / wide, 2 * self.held * (scale / wide) ** 2
        if self.guessing:
            gap, precision = values[:, -1] - self.guessing[0], self.guessing[1] ** -2
            out[:, :, -1] = -precision * gap**2 / 2, -precision * gap, precision + 0 * gap
        return out

    def population(self, mean: float, spread: float) -> tuple[float, Floats]:
        """The log density and its gradient. With none, a small class could seem to have no spread at all."""
        if not self.people:
            return 0, np.zeros(2)
        gaps = np.array([mean / _MEAN, np.log(abs(spread)) / _LOG_SPREAD])
        return -float(gaps @ gaps) / 2, -gaps / [_MEAN, _LOG_SPREAD * spread]
