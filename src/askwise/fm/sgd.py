"""Point estimates by stochastic gradient descent, one row at a time:  θ ← θ + rate · (ℓ′ ∂f/∂θ − l2 · θ)."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from askwise.fm.attributes import Attributes
from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Examples
from askwise.fm.likelihoods import Likelihood, Normal, Scored, slopes
from askwise.fm.prior import Prior
from askwise.fm.scores import factor_mask, point_scores, score_row
from askwise.fm.settings import Settings
from askwise.fm.sgvb import learn_priors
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
_L2 = 0.05


class Penalty(NamedTuple):
    """Tables with a row for each feature."""

    l2: Floats
    centre: Floats  # that it pulls toward


def descend(
    examples: Examples, likelihood: Likelihood, theta: Floats, penalty: Penalty, rates: Floats
) -> None:
    """One step for each row in order, in place. `rates` is a table with one row."""
    table = np.empty((0, 0), np.float32)  # for squared error, whose slope has no bounds
    if not isinstance(likelihood, Normal):
        codes, grid = np.arange(examples.response.max() + 1, dtype=np.float32), GRID.astype(np.float32)
        table = np.array([slopes(likelihood, np.full_like(grid, code), grid) for code in codes])
    matrix, *columns = examples
    _descend(
        matrix.entries,
        *columns,
        table,
        *penalty,
        rates,
        factor_mask(theta.shape[1]),
        new_table(1, theta.shape[1]),
        theta,
    )
    check_finite(np.where(abs(theta) < 1e9, 0, np.nan))


def sgd(design: Design, state: State, settings: Settings, apply: Map) -> Iterator[Pass]:
    examples, epochs, size = design.examples, settings.sweeps or _EPOCHS, state.blocks.rank + 1
    order = np.random.default_rng(settings.seed).permutation(len(examples.matrix))
    shuffled, theta, priors, likelihood = (
        examples.take(order),
        as_table(state.blocks.mean()),
        state.priors,
        state.likelihood,
    )
    penalty = Penalty(
        new_table(*theta.shape) + (_L2 if settings.l2 is None else settings.l2), new_table(*theta.shape)
    )
    for (features, family, _), prior in zip(design.groups, priors, strict=True):
        penalty.centre[features, :size] = family.covariates @ prior.coefficients
    load_per_row = np.square(shuffled.matrix.values).sum() / len(order) * examples.weight.max()
    rate = settings.learning_rate or _RATE * min(1, 3 / load_per_row)

    def scored() -> Scored:
        scores = point_scores(examples.matrix, theta) + examples.offset
        return Scored(examples.response, examples.weight, scores, np.zeros_like(scores))

    def fit(priors: list[Prior], likelihood: Likelihood, epoch: int) -> Fit:
        return Fit(
            State(Blocks.independent(theta[:, :size]), priors, likelihood.learn(scored)),
            {"sweeps": epoch + 1},
        )

    for epoch in range(epochs):
        rates = as_table(np.full((1, size), rate * (1 - epoch / epochs)))
        descend(shuffled.follow(examples, order), likelihood, theta, penalty, rates)
        if not isinstance(likelihood, Normal):
            likelihood = likelihood.learn(scored)
        if described := [g for g, group in enumerate(design.groups) if isinstance(group.family, Attributes)]:
            priors = learn_priors(
                design, priors, theta[:, :size], np.zeros((len(theta), size)), likelihood.spread
            )
            for g in described:
                features, family, _ = design.groups[g]
                penalty.centre[features, :size] = family.covariates @ priors[g].coefficients
        yield Pass((epoch + 1) / epochs, theta[:, :size].copy, partial(fit, priors, likelihood, epoch))


@jit
def _descend(
    entries: Entries,
    response: Floats,
    weight: Floats,
    offset: Floats,
    table: Floats,
    l2: Floats,
    centre: Floats,
    rates: Floats,
    mask: Floats,
    sums: Floats,
    theta: Floats,
) -> None:
    starts, index, values = entries
    for row, y in enumerate(response):
        score = score_row(entries, row, theta, mask, sums, 0) + offset[row]
        slope = np.float32(interpolate(table, int(y), score) if len(table) else y - score)
        for column in range(0, theta.shape[1], TILE):
            rate, factors = weight[row] * load(rates, 0, column), load(mask, 0, column)
            for p in range(starts[row], starts[row + 1]):
                k, x = index[p], values[p]
                own = load(theta, k, column)
                pull = slope * x * (load(sums, 0, column) - x * factors * own)
                store(
                    theta,
                    k,
                    column,
                    own + rate * (pull - load(l2, k, column) * (own - load(centre, k, column))),
                )
