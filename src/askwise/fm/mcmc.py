"""Block Gibbs sampling. The chain starts at the variational fit, which saves most of its burn-in."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Design, Step
from askwise.fm.scores import point_scores
from askwise.fm.settings import Settings
from askwise.fm.solve import Keep
from askwise.fm.state import Fit, Pass, State
from askwise.fm.sweep import sweep
from askwise.fm.variational import variational
from askwise.numerics.arrays import Floats, new_table
from askwise.numerics.threads import Map

MOST_DRAWS = 100  # that are kept; a longer chain is thinned
_DRAWS = 40, 200, 1e7  # see `Settings.passes`
_BURN_IN = 3
_RELAXATION = 1.8  # successive draws then err on opposite sides, and average out sooner
_WATCHED = 500  # rows whose scores are the diagnostic: the factors themselves may rotate freely
_MIXED = 1.1


def mcmc(design: Design, state: State, settings: Settings, apply: Map) -> Iterator[Pass]:
    """The result keeps the variational blocks too, for whatever needs a Gaussian."""
    for last in variational(design, state, Settings(), apply):
        yield last._replace(done=0.15 * last.done)
    start = last.fit()
    state = start.state._replace(blocks=Blocks.independent(last.point()))
    count = settings.passes(len(design), *_DRAWS)
    kept, size = min(count, MOST_DRAWS), state.blocks.rank + 1
    draws = new_table(kept * len(state.blocks), size).reshape(kept, len(state.blocks), -1)

    def fit(state: State) -> Fit:
        report = {"sweeps": start.report["sweeps"] + _BURN_IN + count} | _diagnose(design, draws)
        return Fit(start.state._replace(likelihood=state.likelihood), report, draws)

    for index in range(-_BURN_IN, count):
        step = Step(
            Keep.POINT,
            _RELAXATION if index > -_BURN_IN else 1.0,
            index > -_BURN_IN,
            (settings.seed, index + _BURN_IN),
        )
        state, _ = sweep(design, state, step, apply)
        if index >= 0:
            draws[index * kept // count, :, :size] = state.blocks.mean()
        yield Pass(
            0.15 + 0.85 * max(index + 1, 0) / count, state.blocks.mean, partial(fit, state), index >= 0
        )


def _diagnose(design: Design, draws: Floats) -> dict[str, float]:
    if len(draws) < 8:
        return {"draws": len(draws)}
    matrix = design.examples.matrix
    watched = matrix[np.linspace(0, len(matrix) - 1, _WATCHED, dtype=int)]
    r_hat, effective = diagnose(np.array([point_scores(watched, theta) for theta in draws], float))
    if r_hat > _MIXED:
        logging.getLogger(__name__).warning(f"The chain has not mixed: R-hat is {r_hat:.2f}. Raise --sweeps.")
    return {"draws": len(draws), "r_hat": r_hat, "effective_draws": effective}


def diagnose(chains: Floats) -> tuple[float, float]:
    """The split R-hat that nine in ten quantities stay under, and their pooled effective sample size.

    `chains` has the shape (draws, quantities). The formulas are from Gelman et al., Bayesian Data Analysis.
    """
    length = len(chains) // 2
    halves = np.array([chains[:length], chains[-length:]])
    within = halves.var(axis=1, ddof=1).mean(axis=0) + 1e-30
    r_hat = np.sqrt((length - 1) / length + halves.mean(axis=1).var(axis=0, ddof=1) / within)
    centred = (chains - chains.mean(axis=0)) / (chains.std(axis=0) + 1e-30)
    correlation = np.array(
        [(centred[lag:] * centred[: len(chains) - lag]).mean() for lag in range(length // 2 * 2)]
    )
    pairs = correlation.reshape(-1, 2).sum(axis=1)
    time = 2 * pairs[np.cumprod(pairs > 0) > 0].sum() - 1  # Geyer's initial positive sequence
    return float(np.quantile(r_hat, 0.9)), float(len(chains) / max(time, 1 / np.log10(10 * len(chains))))
