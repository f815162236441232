"""Calibrating a bank in one dimension, by marginal likelihood."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askwise.irt.covariance import covariances
from askwise.irt.curves import Curve, Items, without
from askwise.irt.grid import Grid, Sheets, by_cell, fitting_grid, moments
from askwise.irt.marginal import Expectation, Marginal
from askwise.irt.priors import Priors
from askwise.numerics.arrays import Floats, totals_by
from askwise.numerics.ascent import climb
from askwise.numerics.threads import Map

_TOLERANCE = 3e-10  # twice the log-likelihood that is left to gain, for each answer
_MOST_STEPS = 500
_FEW = 200_000  # answers, which can afford twice the nodes
_STRETCH, _CENTRES = 0.02, (0.5, 3)  # that the prior of the slopes may give the scale; and its centre's range
_PLENTY = 20  # answers in an item's highest category, after which those above it count as absent


class Specification(NamedTuple):
    curve: Curve
    slopes: bool  # or else all are 1, and the population's spread is learned
    priors: bool
    guessing: tuple[float, float] | None
    anchors: Floats  # (items, values): NaN for an item that is to be learned


class Gaussians(NamedTuple):
    mean: Floats  # (..., dimensions)
    covariance: Floats


class Estimates(NamedTuple):
    items: Items
    covariances: Floats  # (items, values, values)
    population: Gaussians
    people: Gaussians
    fit: dict[str, Floats]  # statistics of each item
    report: dict[str, float]


def calibrate(
    sheets: list[Sheets], wanted: Specification, apply: Map, progress: Callable[[float], None]
) -> Estimates:
    problem, point = _start(sheets, wanted, apply)
    answers = sum(own.cells.values.sum(dtype=float) for own in sheets)
    steps, enough = 0, _TOLERANCE * answers
    coarsest = Grid() if answers > _FEW else Grid(2 * Grid().size)
    problem = replace(problem, nodes=fitting_grid(coarsest, problem.split(point)[0], sheets).size)
    while True:
        for climbed in climb(problem.slope, point):
            (point, found, left), steps = climbed, steps + 1
            progress(min(np.log(answers / max(left, enough)) / -np.log(_TOLERANCE), 1))
            if left < enough or steps >= _MOST_STEPS:
                break
        items, grid = problem.split(upright := _upright(problem, point))
        mean, variance = _people(problem, found, grid)
        nodes, centre = fitting_grid(grid, items, sheets).size, problem.priors.slope
        # With more items than people, their prior would set the unit. It follows the population's instead.
        if (
            wanted.priors
            and len(items.values) >= _PLENTY
            and not problem.free[-1]
            and abs(spread := np.mean(mean**2 + variance) ** 0.5 - 1) > _STRETCH
        ):
            centre = float(np.clip(centre * (1 + spread), *_CENTRES))
        if steps >= _MOST_STEPS or (
            (nodes, centre) == (problem.nodes, problem.priors.slope) and (upright == point).all()
        ):
            break
        problem, point = replace(problem, nodes=nodes, priors=problem.priors._replace(slope=centre)), upright
    if left > 1000 * enough:
        logging.getLogger(__name__).warning(
            f"The calibration had not settled after {steps} steps. Keep the priors on, or try a simpler "
            "model."
        )
    covariance, variances = covariances(problem, point, found)
    report = {"steps": steps, "log_likelihood": found.log_likelihood, "parameters": int(problem.free.sum())}
    return Estimates(
        items,
        covariance,
        Gaussians(np.array([grid.mean]), np.array([[grid.spread**2]])),
        Gaussians(mean[:, None], variance[:, None, None]),
        _item_fit(found),
        report | {"ability_mean_se": variances[0] ** 0.5, "ability_sd_se": variances[1] ** 0.5},
    )


def _people(problem: Marginal, found: Expectation, grid: Grid) -> Floats:
    """Each one's posterior mean and variance."""
    table = by_cell(found.logs)
    return np.hstack(
        problem.apply(lambda own: moments(own.posterior(table, grid)[0], grid.nodes), problem.sheets)
    )


def _start(sheets: list[Sheets], wanted: Specification, apply: Map) -> tuple[Marginal, Floats]:
    count, anchored = len(wanted.anchors), ~np.isnan(wanted.anchors[:, 0])
    counts = sum(totals_by(own.cells.index, own.cells.values, own.cells.width) for own in sheets)
    counts = np.reshape(counts, (-1, count))
    top = (len(counts) - 1 - (counts[::-1] > 0).argmax(axis=0)).clip(min=1)
    if wanted.priors:
        top[counts[top, np.arange(count)] < _PLENTY] = len(counts) - 1
    absent = np.arange(1, len(counts)) > top[:, None]
    # An item with an empty category has no best values without a prior.
    held = wanted.priors | (counts[0] == 0) | ((counts[1:].T == 0) & ~absent).any(axis=1)

    values = np.column_stack([np.ones(count), wanted.curve.guess(counts + 0.5).T])
    values[:, 1 : len(counts)] = without(values[:, 1 : len(counts)], absent)
    values[anchored] = wanted.anchors[anchored]
    free = np.ones(values.shape, bool)
    free[:, 0], free[:, 1 : len(counts)], free[anchored] = wanted.slopes, ~absent, False
    free = np.r_[free.ravel(), anchored.any(), anchored.any() or not wanted.slopes]
    usual = counts.sum(axis=1) / counts.sum() + 0.1 / len(counts)
    priors = Priors(held & ~anchored, usual, wanted.guessing, wanted.priors)
    return Marginal(sheets, wanted.curve, free, priors, Grid().size, apply), np.r_[values.ravel(), 0, 1]


def _upright(problem: Marginal, point: Floats) -> Floats:
    """The mirror image fits as well. Keep the one in which higher responses mean a higher ability."""
    point = point.copy()
    point[-1], slopes = abs(point[-1]), problem.by_item(point)[:, 0]
    if not problem.free[-1] and slopes.sum() < 0:
        slopes *= -1
    return point


def _item_fit(found: Expectation) -> dict[str, Floats]:
    """Mean squares and the root mean squared deviation of the curve, averaged over each posterior."""
    shares, counts, reached = np.exp(found.logs), found.counts, found.counts.sum(axis=0)
    categories = np.arange(len(shares))[:, None, None]
    squares = (categories - (shares * categories).sum(axis=0)) ** 2
    observed, expected = (counts * squares).sum(axis=0), (shares * squares).sum(axis=0) + 1e-12
    gaps = (counts / (reached + 1e-30) - shares).cumsum(axis=0)[:-1]
    return {
        "infit": observed.sum(axis=1) / (reached * expected).sum(axis=1),
        "outfit": (observed / expected).sum(axis=1) / reached.sum(axis=1),
        "rmsd": np.sqrt((reached * (gaps**2).mean(axis=0)).sum(axis=1) / reached.sum(axis=1)),
    }
