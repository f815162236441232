"""Block variational inference: coordinate ascent, with one full-covariance Gaussian for each feature."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from askwise.errors import InputError
from askwise.fm.design import Design
from askwise.fm.prior import learn_prior
from askwise.fm.solve import Outcome, Stride, solve
from askwise.fm.state import State
from askwise.numerics.threads import Map

_TOLERANCE = 3e-4  # the fit has settled once a sweep moves this little per row (see `Outcome.moved`)
_MOST_SWEEPS = 100
_RELAXATION = 1.4  # overshooting each step saves sweeps, while the steps keep shrinking


class Fit(NamedTuple):
    state: State
    sweeps: int
    settled: bool


def fit_variational(design: Design, state: State, apply: Map, progress: Callable[[float], None]) -> Fit:
    """Sweep from `state`, whose blocks change in place, until the posterior stops moving.

    `progress` hears after each sweep about how much of the work is done, from 0 to 1.
    """
    relaxation, history = _RELAXATION, list[float]()
    while len(history) < _MOST_SWEEPS:
        state, moved = sweep(design, state, relaxation if history else 1.0, apply)
        if not np.isfinite(moved):
            raise InputError("The fit diverged. Try a lower rank, or another seed.")
        if history and moved > 1.2 * history[-1]:
            relaxation = max(0.7 * relaxation, 0.5)
        history.append(moved)
        if moved < _TOLERANCE:
            break
        progress(np.log(max(history) / moved) / np.log(max(history) / _TOLERANCE))
    progress(1)
    return Fit(state, len(history), history[-1] < _TOLERANCE)


def sweep(design: Design, state: State, relaxation: float, apply: Map) -> tuple[State, float]:
    """Update every group in turn. Returns the new state, and how far it moved per row."""
    moved = 0.0
    for group in range(len(design.groups)):
        state, step = _update(design, state, group, Stride(relaxation, state.likelihood.reach), apply)
        moved += step
    return state, float(moved / design.rows)


def _update(design: Design, state: State, group: int, stride: Stride, apply: Map) -> tuple[State, float]:
    """Solve one group's blocks, then learn its prior and the likelihood from them."""
    _, covariates, chunks = design.groups[group]
    precision = np.linalg.inv(state.priors[group].covariance)
    shift = state.priors[group].coefficients @ precision

    def step(features: slice) -> tuple[Any, ...]:
        x, blocks = covariates[features], state.blocks[group][features]
        outcome = solve(design.sums(group, features, state), precision, x @ shift, stride, blocks)
        return x.T @ x, x.T @ blocks.mean(), *outcome

    gram, cross, *totals = (reduce(add, parts) for parts in zip(*apply(step, chunks), strict=True))
    outcome, priors = Outcome(*totals), state.priors.copy()
    priors[group] = learn_prior(gram, cross, outcome.second, state.likelihood.spread)
    moved = outcome.moved + len(covariates) * priors[group].divergence(state.priors[group])
    return State(state.blocks, priors, state.likelihood.learn(outcome.misfit / design.rows)), moved
