"""Point estimates by stochastic gradient descent, one row at a time:  θ ← θ + rate · (ℓ′ ∂f/∂θ − l2 · θ)."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from askwise.fm.attributes import Attributes
from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Examples
from askwise.fm.likelihoods import Likelihood, Normal, Scored, slopes
from askwise.fm.prior import ABSENT, Prior
from askwise.fm.scores import factor_mask, point_scores, score_row
from askwise.fm.settings import Settings
from askwise.fm.sgvb import by_feature, learn_priors
from askwise.fm.state import Fit, Pass, State
from askwise.fm.sweep import check_finite
from askwise.numerics.arrays import TILE, Floats, as_table, new_table
from askwise.numerics.jit import jit
from askwise.numerics.lanes import load, store
from askwise.numerics.matrix import Entries
from askwise.numerics.tabulated import GRID, interpolate
from askwise.numerics.threads import Map

_EPOCHS = 30
_RATE = 0.02  # at first, for rows of two features; it falls to 0


class Descent(NamedTuple):
    """Tables with a row for each feature."""

    theta: Floats
    rates: Floats
    l2: Floats
    centre: Floats  # that the penalty pulls toward

    @classmethod
    def of(cls, *tables: Floats | float) -> Descent:
        """From the points, and values that broadcast to their shape."""
        return cls(*map(as_table, np.broadcast_arrays(*tables)))

    def run(self, examples: Examples, likelihood: Likelihood, pace: float = 1.0) -> None:
        """One step for each row in order, in place, at `pace` times the rates."""
        table = np.empty((0, 0), np.float32)  # for squared error, whose slope has no bounds
        if not isinstance(likelihood, Normal):
            codes, grid = np.arange(examples.response.max() + 1, dtype=np.float32), GRID.astype(np.float32)
            table = np.array([slopes(likelihood, np.full_like(grid, code), grid) for code in codes])
        (matrix, response, weight, offset), width = examples, self.theta.shape[1]
        scratch = factor_mask(width), new_table(1, width)
        _descend(matrix.entries, response, weight, offset, table, float(pace), *self, *scratch)
        check_finite(np.where(abs(self.theta).max() < 1e9, 0, np.nan))


def sgd(design: Design, state: State, settings: Settings, apply: Map) -> Iterator[Pass]:
    examples, epochs, size = design.examples, settings.sweeps or _EPOCHS, state.blocks.rank + 1
    order = np.random.default_rng(settings.seed).permutation(len(examples.matrix))
    shuffled, (blocks, priors, likelihood) = examples.take(order), state
    counts = np.bincount(examples.matrix.index, minlength=len(blocks)).clip(min=1)[:, None]
    # A rare feature has few rows to bear its penalty.
    l2 = np.sqrt(Normal.spread / likelihood.spread / counts) if settings.l2 is None else settings.l2
    size_of_rows = np.square(shuffled.matrix.values).sum() / len(order) * examples.weight.max()
    rate = settings.learning_rate or _RATE * min(1, 3 / size_of_rows)
    centre, precision = by_feature(design, priors)
    descent = Descent.of(blocks.mean(), rate * (precision < 0.1 / ABSENT), l2, centre)
    theta = descent.theta

    def scored() -> Scored:
        scores = point_scores(examples.matrix, theta) + examples.offset
        return Scored(examples.response, examples.weight, scores, np.zeros_like(scores))

    def fit(priors: list[Prior], likelihood: Likelihood, epoch: int) -> Fit:
        return Fit(
            State(Blocks.independent(theta[:, :size]), priors, likelihood.learn(scored)),
            {"sweeps": epoch + 1},
        )

    for epoch in range(epochs):
        descent.run(shuffled.follow(examples, order), likelihood, 1 - epoch / epochs)
        if not isinstance(likelihood, Normal):
            likelihood = likelihood.learn(scored)
        if any(isinstance(group.family, Attributes) for group in design.groups):
            priors = learn_priors(design, priors, theta[:, :size], np.zeros_like(centre), likelihood.spread)
            descent.centre[:, :size] = by_feature(design, priors)[0]
        yield Pass((epoch + 1) / epochs, theta[:, :size].copy, partial(fit, priors, likelihood, epoch))


@jit
def _descend(
    entries: Entries,
    response: Floats,
    weight: Floats,
    offset: Floats,
    table: Floats,
    pace: float,
    theta: Floats,
    rates: Floats,
    l2: Floats,
    centre: Floats,
    mask: Floats,
    sums: Floats,
) -> None:
    starts, index, values = entries
    for row, y in enumerate(response):
        score = score_row(entries, row, theta, mask, sums, 0) + offset[row]
        slope = np.float32(interpolate(table, int(y), score) if len(table) else y - score)
        for column in range(0, theta.shape[1], TILE):
            factors = load(mask, 0, column)
            for p in range(starts[row], starts[row + 1]):
                k, x = index[p], values[p]
                own, rate = load(theta, k, column), pace * weight[row] * load(rates, k, column)
                pull = slope * x * (load(sums, 0, column) - x * factors * own)
                store(
                    theta,
                    k,
                    column,
                    own + rate * (pull - load(l2, k, column) * (own - load(centre, k, column))),
                )
