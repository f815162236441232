"""Each person's ability and its standard error, with the items taken as exact."""

import numpy as np

from askwise.irt.curves import Items
from askwise.irt.grid import Grid, Sheets, by_cell, fitting_grid, moments
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.interpolation import interpolate
from askwise.numerics.threads import Map

METHODS = "eap", "map", "ml", "wle"
_BOUND = 4  # standard deviations, for a likelihood that has no maximum
_FLAT, _MOST, _BEYOND = 0.5, 15, 3  # a slope; and logits, to the farthest difficulty and past it
_NODES = 160
_NUDGE = 1e-4


def abilities(
    sheets: list[Sheets], bank: Items, used: Ints, levels: Floats, population: Grid, method: str, apply: Map
) -> tuple[Floats, Floats]:
    """The expected mean response to the bank, and the ability. Each has the shape (2, people).

    The sheets number only the `used` items.
    """
    items = bank.take(used)
    farthest = _farthest(bank, population.mean)
    reach = max(population.reach, (farthest + _BEYOND) / max(population.spread, 1))
    grid = fitting_grid(population._replace(size=_NODES // 2, reach=reach), items, sheets)
    logs = by_cell(np.log(np.maximum(items.shares(grid.nodes), 1e-300)))
    curve = levels @ bank.shares(grid.nodes).mean(axis=1)

    def average(own: Sheets) -> Floats:
        posterior = own.posterior(logs, grid)[0]
        return np.array([moments(posterior, values) for values in (curve, grid.nodes)])

    found = np.concatenate(apply(average, sheets), axis=2)
    found[:, 1] **= 0.5
    return found[0], found[1] if method == "eap" else _modes(sheets, items, grid, farthest, method, apply)


def _farthest(bank: Items, mean: float) -> float:
    """How far from the mean the difficulties reach, among the items that tell abilities apart."""
    sound = (abs(bank.slopes) > _FLAT) & ~bank.absent
    difficulties = -bank.intercepts @ bank.curve.contrasts.T / np.where(sound, bank.slopes, 1)
    return min(float(abs(difficulties - mean).max(initial=0, where=sound)), _MOST)


def _modes(
    sheets: list[Sheets], items: Items, population: Grid, farthest: float, method: str, apply: Map
) -> Floats:
    """Where the slope of the log-likelihood, and of the prior or of Warm's weight, falls through 0."""
    spread = population.spread if method == "map" else max(population.spread, 1)
    grid = Grid(max(2 * population.size, _NODES), population.mean, spread, population.reach).resolving(
        0, items
    )
    nodes, step = grid.nodes, grid.nodes[1] - grid.nodes[0]
    precision = spread**-2 if method == "map" else 0
    pulls = items.pulls(nodes)
    rises = [items.shares(nodes + nudge) * items.pulls(nodes + nudge) for nudge in (-_NUDGE, _NUDGE)]
    skew = (pulls * (rises[1] - rises[0]) / (2 * _NUDGE)).sum(axis=0)  # Σ P′ P″ / P
    tables = [by_cell(np.broadcast_to(own, pulls.shape)) for own in (pulls, items.information(nodes), skew)]

    def solve(own: Sheets) -> Floats:
        slope, information, skew = map(own.totals, tables)
        information += np.float32(1e-12)
        slope += skew / (2 * information) if method == "wle" else precision * (grid.mean - nodes)
        person = np.arange(len(slope))

        def at(table: Floats, places: Floats) -> Floats:
            return interpolate(table.T, places, person[:, None])[:, 0].astype(float)

        last = slope.cumsum(axis=1, dtype=float).argmax(axis=1).clip(max=grid.size - 2)  # before the peak
        fall = np.maximum(slope[person, last] - slope[person, last + 1], 1e-30)
        places = last + 0.0
        for _ in range(3):
            places = np.clip(places + at(slope, places) / fall, last, last + 1)
        if method == "ml":
            ends = (grid.mean + max(_BOUND * spread, farthest + 1) * np.array([-1, 1]) - nodes[0]) / step
            places = places.clip(*ends)
        return np.array(
            [nodes[0] + step * places, (at(information, places).clip(min=1e-12) + precision) ** -0.5]
        )

    return np.hstack(apply(solve, sheets))
