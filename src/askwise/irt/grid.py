"""Posteriors of one ability on evenly spaced nodes, from sparse answers."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from askwise.irt.curves import Items
from askwise.numerics.arrays import TILE, Floats, Ints, as_table
from askwise.numerics.jit import jit
from askwise.numerics.lanes import load, store, total
from askwise.numerics.matrix import Matrix
from askwise.numerics.sparse import paired_dots, sort_by_group, weighted_sums
from askwise.numerics.threads import split

_NODES, _MOST_NODES = 48, 800
_CHUNK = 150_000  # answers in one piece of work
_FAINT = np.float32(-60)  # lower logarithms would give denormal floats, which are slow


class Grid(NamedTuple):
    """For a population N(mean, spread²)."""

    size: int = _NODES
    mean: float = 0.0
    spread: float = 1.0
    reach: float = 6.0  # standard deviations to each side

    @property
    def standard(self) -> Floats:
        return np.linspace(-self.reach, self.reach, self.size)

    @property
    def nodes(self) -> Floats:
        return self.mean + self.spread * self.standard

    @property
    def prior(self) -> Floats:
        density = np.exp(-(self.standard**2) / 2)
        return density / density.sum()

    def resolving(self, information: float, items: Items) -> Grid:
        """Fine enough for posteriors with this much information, and for the steepest curve."""
        per_unit = max(information**0.5 / 1.4, abs(items.slopes).max() / 1.5)
        wanted = np.ceil(2 * self.reach * self.spread * per_unit / TILE) * TILE
        return self._replace(size=int(np.clip(wanted, self.size, _MOST_NODES)))


class Sheets:
    """The answers of some people. Each points at a cell: its category · items + its item."""

    def __init__(self, cells: Matrix) -> None:
        self.cells = cells

    @classmethod
    def of(
        cls, person: Ints, item: Ints, category: Ints | Floats, weight: Floats, shape: Ints
    ) -> list[Sheets]:
        """In pieces of work. `shape` counts the people, the items and the categories."""
        people, items, categories = map(int, shape)
        cell = category.astype(np.int32)
        cell *= items
        cell += item
        whole = Matrix(
            *sort_by_group(person, people, cell, weight.astype(np.float32, copy=False)), categories * items
        )
        return [cls(whole[some]) for some in split(whole.counts() + 10, max(_CHUNK, 20 * whole.width))]

    @cached_property
    def _people(self) -> Matrix:
        people = self.cells.transposed()
        return people.holding(self.cells.values) if np.ptp(people.values) == 0 else people  # to save room

    def totals(self, table: Floats) -> Floats:
        """Each person's sum of the rows of a `by_cell` table."""
        return weighted_sums(*self.cells.entries, table)

    def posterior(self, logs: Floats, grid: Grid) -> tuple[Floats, float]:
        """A table (people, nodes) and the marginal log-likelihood, from the logarithms of the shares."""
        table = self.totals(logs)
        highest = _add_prior(table, np.log(grid.prior).astype(np.float32))
        return table, highest + _normalise(np.exp(table, out=table))

    def counts(self, posterior: Floats) -> Floats:
        """The expected number of answers in each cell, at each node."""
        return weighted_sums(*self._people.entries, posterior)

    def averages(self, weights: Floats, table: Floats) -> Floats:
        """For each answer, the dot product of its person's weights and its cell's row, times its weight."""
        return paired_dots(self.cells.starts, self.cells.index, weights, table) * self.cells.values


def by_cell(values: Floats) -> Floats:
    """A table from an array (categories, items, nodes)."""
    return as_table(values.reshape(-1, values.shape[-1]))


def fitting_grid(grid: Grid, items: Items, sheets: list[Sheets]) -> Grid:
    """One that resolves the posterior of whoever was measured best."""
    information = items.information(grid.mean + grid.spread * np.linspace(-3, 3, 16))
    table = by_cell(np.broadcast_to(information, (items.categories, *information.shape)))
    return grid.resolving(max(float(own.totals(table).max()) for own in sheets), items)


def moments(posterior: Floats, nodes: Floats) -> tuple[Floats, Floats]:
    """Each row's mean and variance."""
    mean, square = (np.einsum("pq,q->p", posterior, values) for values in (nodes, nodes * nodes))
    return mean, np.maximum(square - mean * mean, 1e-12)


@jit
def _add_prior(table: Floats, prior: Floats) -> float:
    """Also lowers each row until its highest is 0, and gives the total of those amounts."""
    lowered = 0.0
    for person in range(len(table)):
        even = odd = np.float32(-np.inf)  # two at once hide the latency
        for q in range(0, len(prior), 2):
            even, odd = max(even, table[person, q] + prior[q]), max(odd, table[person, q + 1] + prior[q + 1])
        top = max(even, odd)
        for q in range(len(prior)):
            table[person, q] = max(table[person, q] + prior[q] - top, _FAINT)
        lowered += float(top)
    return lowered


@jit
def _normalise(table: Floats) -> float:
    """Gives the total of the logarithms of the rows' sums."""
    logs = 0.0
    for person in range(len(table)):
        running = load(table, person, 0)
        for column in range(TILE, table.shape[1], TILE):
            running += load(table, person, column)
        mass = total(running)
        for column in range(0, table.shape[1], TILE):
            store(table, person, column, load(table, person, column) * (1 / mass))
        logs += np.log(np.float64(mass))
    return logs
