"""A belief about one ability, as its probability at each node of a grid. It is exact for any curve."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import Any, Self

import numpy as np

from askwise.beliefs.candidates import ALWAYS, Candidates
from askwise.beliefs.contract import Answers, Estimate, Imagined
from askwise.beliefs.graded import level_codes
from askwise.errors import InputError
from askwise.irt.curves import Items
from askwise.irt.grid import Grid, moments
from askwise.numerics.arrays import Bools, Floats, Ints, as_table
from askwise.numerics.interpolation import interpolate

_NODES = 80  # at least, since curves are interpolated between them
_LONGEST = 100  # answers, after which the grid must still resolve the posterior
_FAINT = 1e-15  # smaller weights would give denormal products, which are slow


@dataclass(frozen=True)
class Curves:
    """The items on the grid, as all beliefs of one model share them. Each table is made when first used."""

    items: Items
    levels: Floats  # the response that each category stands for
    grid: Grid
    familiarity: Floats

    @classmethod
    def of(cls, items: Items, levels: Floats, population: Grid, familiarity: Floats) -> Curves:
        best = np.sort(items.information(Grid(16, population.mean, population.spread / 2).nodes), axis=0)
        return cls(
            items,
            levels,
            population._replace(size=_NODES).resolving(float(best[-_LONGEST:].sum(axis=0).max()), items),
            familiarity,
        )

    def start(self, people: int) -> GridBelief:
        return GridBelief(self, np.tile(self.grid.prior, (people, 1)))

    @cached_property
    def offers(self) -> frozenset[str]:
        return ALWAYS | {"chance"} if self.levels.tolist() == [0, 1] else ALWAYS

    @cached_property
    def nodes(self) -> Floats:
        return self.grid.nodes

    @cached_property
    def steps(self) -> Floats:
        return np.arange(self.grid.size, dtype=float)

    @property
    def logs(self) -> Floats:
        return np.log(np.maximum(self.items.shares(self.nodes), 1e-300))

    @cached_property
    def likelihoods(self) -> Floats:
        """(categories + 1, items, nodes), each up to a factor. The last is for no answer."""
        logs = self.logs
        logs -= logs.max(axis=2, keepdims=True)
        return np.exp(np.r_[logs.clip(min=-80), 0 * logs[:1]], dtype=np.float32)

    @cached_property
    def shares(self) -> list[Floats]:
        """A table (items, nodes) for each category."""
        return list(map(as_table, np.maximum(self.items.shares(self.nodes), _FAINT)))

    @cached_property
    def expected(self) -> Floats:
        return as_table(np.einsum("k,kjq->jq", self.levels, self.items.shares(self.nodes)))

    @cached_property
    def entropy(self) -> Floats:
        return as_table(-np.einsum("kjq,kjq->jq", np.exp(logs := self.logs), logs))

    @cached_property
    def fisher(self) -> Floats:
        return _across(self.items.information(self.nodes))

    @cached_property
    def integrals(self) -> list[Floats]:
        """To interpolate: the entropy, and for each category its share and the integral of its logarithm."""
        logs, step = self.logs, self.nodes[1] - self.nodes[0]
        # The trapezoid rule, with Euler and Maclaurin's correction.
        sums = step * (logs.cumsum(axis=2) - logs / 2) - step**2 / 12 * self.items.pulls(self.nodes)
        sums -= sums[..., self.grid.size // 2, None]
        return list(map(_across, [self.entropy, *self.shares, *sums]))


def _across(table: Floats) -> Floats:
    return np.ascontiguousarray(table.T, np.float32)


class GridBelief:
    measure = "ability"
    learns = False

    def __init__(self, bank: Curves, posterior: Floats) -> None:
        self.bank, self.posterior = bank, posterior  # (people, nodes)

    @property
    def offers(self) -> frozenset[str]:
        return self.bank.offers

    @property
    def places(self) -> Floats:
        items, (_, mean, spread, _) = self.bank.items, self.bank.grid
        middle = np.einsum("jk,jk->j", items.intercepts, ~items.absent) / (~items.absent).sum(axis=1)
        return np.column_stack([middle + items.slopes[:, 0] * mean, items.slopes * spread])

    def __len__(self) -> int:
        return len(self.posterior)

    def forecast(self, items: Ints | None = None) -> GridForecast:
        return GridForecast(self, items)

    def at(self, time: float) -> Self:
        return self

    def estimate(self) -> Estimate:
        mean, variance = moments(self.posterior, self.bank.nodes)
        return Estimate(mean, np.sqrt(variance))

    def update(self, answers: Answers) -> Self:
        return self._times(
            self.bank.likelihoods[level_codes(self.bank.levels, answers.response), answers.item]
        )

    def anticipate(self, items: Ints) -> Self:
        shares = self.bank.items.take(items).shares(self.bank.nodes)
        logs = np.einsum(
            "kp,kpq->pq", (shares * self.posterior).sum(axis=2), np.log(np.maximum(shares, 1e-300))
        )
        return self._times(np.exp(logs))

    def _times(self, likelihood: Floats) -> Self:
        posterior = self.posterior * likelihood
        posterior /= np.add.reduce(posterior, axis=1, keepdims=True)
        return type(self)(self.bank, posterior)

    def _nodes_at(self, shares: Floats) -> Ints:
        return (self.posterior.cumsum(axis=1)[:, None, :-1] < shares[..., None]).sum(axis=2)

    def draws(self, count: int) -> Self:
        nodes = self._nodes_at((np.arange(count) + 0.5) / count)
        return type(self)(self.bank, np.eye(self.bank.grid.size)[nodes.ravel()])

    def imagine(self, rng: np.random.Generator) -> Imagined:
        bank, (where, within) = self.bank, rng.random((2, len(self), 1))
        ability = bank.nodes[self._nodes_at(where)] + (within - 0.5) * (bank.nodes[1] - bank.nodes[0])

        def respond(items: Ints, asked: Bools) -> Floats:
            below = bank.items.take(items).shares(ability)[:-1, :, 0].cumsum(axis=0)
            return np.where(asked, bank.levels[(below < rng.random(len(items))).sum(axis=0)], np.nan)

        return Imagined(lambda: ability[:, 0], respond)

    def select(self, people: Ints) -> Self:
        return type(self)(self.bank, self.posterior[people])

    def state(self) -> dict[str, Any]:
        return {"posterior": self.posterior.tolist()}

    def restore(self, state: dict[str, Any]) -> Self:
        posterior = np.array(state["posterior"], float)
        if posterior.shape[1:] != (self.bank.grid.size,):
            raise InputError("This belief comes from another bank. Load the model that it began with.")
        return type(self)(self.bank, posterior)


class GridForecast(Candidates):
    """Averages are dot products with the posterior, and values at its mean are interpolated."""

    def __init__(self, belief: GridBelief, items: Ints | None) -> None:
        super().__init__(items, len(belief.posterior), belief.bank.familiarity, belief.bank.offers)
        self._belief, self._bank = belief, belief.bank

    @cached_property
    def _weights(self) -> Floats:
        return as_table(np.maximum(self._belief.posterior, _FAINT))

    @cached_property
    def _shares(self) -> list[Floats]:
        if "chance" in self.offers:
            return [1 - self.chance, self.chance]
        return [self.dots(self._weights, table) for table in self._bank.shares]

    def _near(self, table: Floats, shift: Floats | float = 0.0) -> Floats:
        """At that many nodes from the posterior mean."""
        return interpolate(table, np.vecdot(self._belief.posterior, self._bank.steps) + shift, self._chosen)

    @cached_property
    def expected(self) -> Floats:
        expected = self.dots(self._weights, self._bank.expected)
        margin = 1e-6 * np.ptp(self._bank.levels)  # float32 would round to certainty
        return expected.clip(float(self._bank.levels[0] + margin), float(self._bank.levels[-1] - margin))

    @property
    def chance(self) -> Floats:
        return self.expected

    @cached_property
    def variance(self) -> Floats:
        return (self.each(self._bank.items.slopes[:, 0]) * self._belief.estimate().error[:, None]) ** 2

    @cached_property
    def information(self) -> Floats:
        return -sum(share * np.log(share) for share in self._shares) - self.dots(
            self._weights, self._bank.entropy
        )

    @cached_property
    def error_reduction(self) -> Floats:
        """The expected fall in the variance of the ability."""
        tilted = as_table(self._weights * (self._bank.nodes - self._belief.estimate().value[:, None]))
        moves = [self.dots(tilted, table) for table in self._bank.shares[:-1]]
        pairs = zip([*moves, reduce(add, moves)], self._shares, strict=True)  # the moves add up to 0
        return reduce(add, (move**2 / (share + 1e-5) for move, share in pairs))  # less is only rounding

    @cached_property
    def fisher(self) -> Floats:
        return self._near(self._bank.fisher)

    @property
    def fisher_trace(self) -> Floats:
        return self.fisher

    def divergence(self, radius: Floats) -> Floats:
        (entropy, *tables), count = self._bank.integrals, len(self._bank.levels)
        radius = radius * min(self._bank.grid.spread, 1)  # a narrow population has a narrow grid
        reach = radius / (self._bank.nodes[1] - self._bank.nodes[0])
        total = self._near(entropy) * (-2 * radius[:, None]).astype(np.float32)
        for share, integral in zip(tables[:count], tables[count:], strict=True):
            total -= self._near(share) * (self._near(integral, reach) - self._near(integral, -reach))
        return total
