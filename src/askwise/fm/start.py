"""Designs and starting points for rows with more than a person and an item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Step
from askwise.fm.groups import make_groups
from askwise.fm.likelihoods import Likelihood
from askwise.fm.pairs import Pairs
from askwise.fm.prior import ABSENT, Context, Prior
from askwise.fm.rows import Rows
from askwise.fm.settings import Settings
from askwise.fm.solve import Keep
from askwise.fm.state import State, finish
from askwise.fm.sweep import sweep
from askwise.fm.variational import variational
from askwise.numerics.arrays import Floats, totals_by
from askwise.numerics.matrix import Matrix
from askwise.numerics.normal import standard_normal
from askwise.numerics.threads import Map

_HEAD_START = 5  # sweeps without the context, which cost far less
_SHARE = 0.03  # of the usual spread, for the context at first. More doubt would shrink the other factors
_WIDE = 3  # groups that may start with the usual spread; more of them share it
_FLOORS, _PLENTY = (0.03, 0.25), 1000  # the floor under a group's share rises with its features' rows
_VAGUE = 100  # the variance of the intercept
_WARM_UP = 4  # sweeps


class Terms(NamedTuple):
    """What a score has."""

    rank: int
    intercept: bool = True
    biases: bool = True
    first_spread: float | None = None  # the standard deviation of the factors at the start


def random_start(
    design: Design, likelihood: Likelihood, terms: Terms, seed: int, apply: Map, warm_up: int = _WARM_UP
) -> State:
    """For groups that end with a constant.

    Doubt about random factors would shrink them to nothing, so the first sweeps have none, and fixed priors.
    """
    *groups, constant = design.groups
    _, response, weight, offset = design.examples
    usual = (np.einsum("r,r", response, weight, dtype=float) + 0.25) / (design.rows + 0.5)  # never 0 or 1
    spreads = likelihood.spread * _shares(design, response - usual)
    mean = np.zeros((constant.features.stop, terms.rank + 1), np.float32)
    mean[:-1, 1:] = standard_normal(np.random.default_rng(seed), len(mean) - 1, terms.rank)
    mean[-1, 0] = terms.intercept * (likelihood.link(usual)[0] - np.average(offset, weights=weight))
    priors = []
    for group, spread in zip(groups, spreads, strict=True):
        mean[group.features] *= (terms.first_spread or likelihood.spread**0.5) * (
            spread / likelihood.spread
        ) ** 0.5
        variances = [4 * likelihood.spread if terms.biases else ABSENT, *[spread] * terms.rank]
        priors.append(Prior.centred(group.family, np.diag(variances)))
    variances = [_VAGUE if terms.intercept else ABSENT, *[ABSENT] * terms.rank]
    state = State(
        Blocks.independent(mean), [*priors, Prior.centred(constant.family, np.diag(variances))], likelihood
    )
    for _ in range(warm_up if terms.rank else 0):
        state, _ = sweep(design, state, Step(Keep.POINT, learn=False), apply)
    # Scores are the same on any axes. On the principal ones, the idle factors can each shrink away.
    mean = state.blocks.mean()
    factors, counts = mean[:, 1:], np.bincount(design.examples.matrix.index, minlength=len(mean))
    factors[:] = factors @ np.linalg.eigh(factors.T * counts @ factors)[1][:, ::-1]
    return state._replace(blocks=Blocks.independent(mean))


def _shares(design: Design, deviations: Floats) -> Floats:
    """How wide each group's factors start, up to 1. One that explains little alone would only add noise."""
    matrix, _, weight, _ = design.examples
    rows, values = matrix.rows(), matrix.values
    pulls = totals_by(matrix.index, (weight * deviations)[rows] * values, matrix.width)
    masses = totals_by(matrix.index, weight[rows] * values * values, matrix.width)
    chance = np.average(deviations**2, weights=weight)
    excess = pulls**2 / np.maximum(masses, 1e-30) - chance
    explained = np.array([max(excess[group.features].sum(), 0) + 1e-9 for group in design.groups[:-1]])
    # Rows can still show that such a group interacts, if it has many for each feature and is one-hot.
    counts = np.bincount(matrix.index, minlength=matrix.width)
    own = [counts[group.features] for group in design.groups[:-1]]
    floors = np.array(
        [
            min(
                int(each.sum()) / max(len(each), 1) / _PLENTY,
                _FLOORS[1] * len(matrix) / max(int(each.sum()), 1),
            )
            for each in own
        ]
    )
    shares = np.maximum(explained / explained.max(), floors.clip(*_FLOORS))
    return shares * min(1, _WIDE / shares.sum())


def widened(pairs: Pairs, parts: Sequence[Matrix], apply: Map) -> Rows:
    """The pairs, with each part of their context as one more group."""
    examples = pairs.examples._replace(matrix=Matrix.beside([pairs.examples.matrix, *parts]))
    families = [group.family for group in pairs.groups] + [Context.of(part.width) for part in parts]
    columns = examples.matrix.transposed()
    return Rows(examples, make_groups(columns, families), apply, columns)


def with_context(
    pairs: Pairs, state: State, parts: Sequence[Matrix], seed: int, apply: Map
) -> tuple[Rows, State]:
    state = finish(variational(pairs, state, Settings(sweeps=_HEAD_START), apply)).state
    rows, size = widened(pairs, parts, apply), state.blocks.rank + 1
    covariance = _SHARE * state.likelihood.spread * np.eye(size)
    priors = state.priors + [Prior.centred(group.family, covariance) for group in rows.groups[2:]]
    context = Blocks.zeros(sum(part.width for part in parts), size - 1)
    return rows, State(Blocks.joined([state.blocks, context]), priors, state.likelihood)
