"""The design for any sparse features.

Each sweep starts with one pass over the rows, which finds their sites and all that depends on the
covariances. Each row then keeps only its `sums` and its residual up to date, so a sweep costs
O(entries · D²), however long the rows are. Its fixed point is that of the exact updates.
"""

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Examples, Group, Piece, Step
from askwise.fm.likelihoods import Likelihood, Random, Scored, weighted_sites
from askwise.fm.scores import factor_mask, point_scores
from askwise.fm.solve import Keep, Sums
from askwise.fm.state import State
from askwise.fm.variances import Doubts, Gaussians, score_variances
from askwise.numerics.arrays import TILE, Floats, Ints, as_table, new_table, padded, positions
from askwise.numerics.jit import jit
from askwise.numerics.lanes import load, prefetch, store, total
from askwise.numerics.matrix import Entries, Matrix
from askwise.numerics.threads import Map, split

_RUN = 128  # rows that are gathered at once
_AHEAD = 12  # entries between a prefetch and its load
_MOST_SHARDS = 8


class Rows:
    def __init__(
        self, examples: Examples, groups: list[Group], apply: Map, columns: Matrix | None = None
    ) -> None:
        matrix = examples.matrix
        self.examples, self.groups, self._apply = examples, groups, apply
        self.rows = float(examples.weight.sum(dtype=float))
        self._columns = matrix.transposed() if columns is None else columns
        # Each shard adds to a `Doubts` of its own, which must stay a small part of its work.
        self._shards = split(
            matrix.counts() + 1, max(100 * matrix.width, 20_000, 2 * len(matrix.index) // _MOST_SHARDS)
        )
        self._sites = np.zeros(
            (len(matrix), 2), np.float32
        )  # each row's curvature h, and its residual t − h E[f]
        self._row_sums = new_table(0, 1)

    def __len__(self) -> int:
        return len(self._sites)

    def begin(self, state: State, step: Step) -> Likelihood:
        self._size = state.blocks.rank + 1
        self._gaussians = Gaussians.of(state.blocks)
        if not len(self._row_sums):
            self._row_sums = new_table(len(self), self._size)
            self._set_sites(state.likelihood, self._scored(Keep.POINT), Step())
        rows = self._scored(step.keep)
        likelihood = state.likelihood.learn(lambda: rows, step.rng()) if step.learn else state.likelihood
        self._set_sites(likelihood, rows, step)
        return likelihood

    def sums(self, group: int, piece: Piece, state: State, rng: Random | None) -> Sums:
        features, size = self._numbers(group, piece), self._size
        out = Sums(new_table(len(features), size + 1), new_table(len(features), (size + 1) * (size + 2) // 2))
        rows, width = (self._columns.entries, self._row_sums, self._sites), padded(size)
        scratch = new_table(2 * _RUN + width + 2, width), np.empty((size, size))
        _sums(
            features,
            rows,
            self._gaussians,
            self._doubts,
            factor_mask(size),
            positions(size + 1),
            scratch,
            out,
        )
        return out

    def moved(self, group: int, piece: Piece, blocks: Blocks) -> None:
        tables = (
            self._gaussians.mean,
            as_table(blocks.mean()),
            factor_mask(self._size),
            self._row_sums,
            self._sites,
        )
        _move(self._numbers(group, piece), self._columns.entries, *tables)

    def end(self, likelihood: Likelihood, misfit: float, rng: Random | None) -> Likelihood:
        return likelihood

    def _numbers(self, group: int, piece: Piece) -> Ints:
        return np.r_[piece] + self.groups[group].features.start

    def _scored(self, keep: Keep) -> Scored:
        """Also sets each row's sums, and the doubts, which take the curvatures of the sweep before."""
        matrix, response, weight, offset = self.examples
        mean, variance = offset.copy(), np.zeros_like(offset)

        def score(rows: slice) -> Doubts:
            some, sums = matrix[rows], self._row_sums[rows]
            mean[rows] += point_scores(some, self._gaussians.mean, sums)
            doubts = Doubts.zeros(0 if keep == Keep.POINT else matrix.width, self._size)
            if keep != Keep.POINT:
                variance[rows] = score_variances(
                    some, self._gaussians, sums, self._sites[rows, 0].copy(), doubts
                )
            return doubts

        self._doubts, *others = self._apply(score, self._shards)
        for doubts in others:
            for whole, part in zip(self._doubts, doubts, strict=True):
                whole += part
        return Scored(response, weight, mean, variance)

    def _set_sites(self, likelihood: Likelihood, scored: Scored, step: Step) -> None:
        def sites(rows: slice) -> None:
            response, weight, mean, variance = (values[rows] for values in scored)
            curvature, target = weighted_sites(
                likelihood,
                response,
                None if (weight == 1).all() else weight,
                lambda: (mean, variance),
                step.rng(rows.start),
            )
            self._sites[rows, 0], self._sites[rows, 1] = curvature, target - curvature * mean

        self._apply(sites, self._shards)


@jit
def _sums(
    features: Ints,
    data: tuple[Entries, Floats, Floats],
    gaussians: Gaussians,
    doubted: Doubts,
    mask: Floats,
    at: Ints,
    room: tuple[Floats, Floats],
    out: Sums,
) -> None:
    """b goes to `first` and A to `second`, where `solve` expects Σ t E[z] and Σ h E[z zᵀ]."""
    (starts, rows, values), row_sums, sites = data
    (mean, spread, _), (doubts, mass), (scratch, curvature), (first, second) = gaussians, doubted, room, out
    size, width = len(curvature), mean.shape[1]
    gradient, drift = 2 * _RUN + width, 2 * _RUN + width + 1  # rows of the scratch
    for place, k in enumerate(features):
        curvature[:] = 0
        scratch[gradient:] = 0
        for run in range(starts[k], starts[k + 1], _RUN):
            count = min(_RUN, starts[k + 1] - run)
            for column in range(0, width, TILE):
                own = load(mask, 0, column) * load(mean, k, column)
                slope, shift = load(scratch, gradient, column), load(scratch, drift, column)
                for p in range(count):
                    ahead = rows[min(run + p + _AHEAD, len(rows) - 1)]
                    prefetch(row_sums, ahead, column, (0,))
                    prefetch(sites, ahead, 0, (0,))
                    row, x = rows[run + p], values[run + p]
                    z = load(row_sums, row, column) - x * own
                    slope += x * sites[row, 1] * z
                    shift += x * sites[row, 0] * z
                    store(scratch, p, column, z)
                    store(scratch, _RUN + p, column, x * x * sites[row, 0] * z)
                store(scratch, gradient, column, slope)
                store(scratch, drift, column, shift)
            _add_squares(scratch, count, curvature)

        if len(mass) and mass[k] > 0 and curvature[0, 0] > 0:
            end = size * width
            for j in range(size):  # how the mean z has moved since the doubts were summed
                scratch[drift, j] = (
                    scratch[drift, j] / curvature[0, 0] - doubts[k, end + 2 * width + j] / mass[k]
                )
            for i in range(1, size):
                slope = -doubts[k, end + i]
                for column in range(0, width, TILE):
                    cubes, line = load(doubts, k, end + width + column), i * width + column
                    shift = load(mask, 0, column) * load(scratch, drift, column)
                    slope += total(load(spread, k, line) * cubes - load(doubts, k, line) * shift)
                scratch[gradient, i] += slope
                for j in range(1, i + 1):
                    curvature[i, j] += doubts[k, i * width + j]
        for i in range(size):
            pull = np.float64(scratch[gradient, i])
            for j in range(size):
                pull += curvature[max(i, j), min(i, j)] * mean[k, j]
            first[place, i + 1] = pull
            for j in range(i + 1):
                second[place, at[i + 1, j + 1]] = curvature[i, j]


@jit
def _add_squares(scratch: Floats, count: int, curvature: Floats) -> None:
    """Add Σ h x² z zᵀ over a run to the lower triangle, in float64 so that long columns lose nothing."""
    size, out = len(curvature), 2 * _RUN
    for i in range(0, size, 4):  # four sums at once hide the multipliers' latency
        for column in range(0, i + 1, TILE):
            a = b = c = d = load(scratch, 0, column) * 0
            for p in range(count):
                z, scaled = load(scratch, p, column), scratch[_RUN + p]
                a, b, c, d = (
                    a + scaled[i] * z,
                    b + scaled[i + 1] * z,
                    c + scaled[i + 2] * z,
                    d + scaled[i + 3] * z,
                )
            store(scratch, out + i, column, a)
            store(scratch, out + i + 1, column, b)
            store(scratch, out + i + 2, column, c)
            store(scratch, out + i + 3, column, d)
    for i in range(size):
        for j in range(i + 1):
            curvature[i, j] += scratch[out + i, j]


@jit
def _move(
    features: Ints, columns: Entries, mean: Floats, new: Floats, mask: Floats, row_sums: Floats, sites: Floats
) -> None:
    starts, rows, values = columns
    for place, k in enumerate(features):
        for column in range(0, mean.shape[1], TILE):
            factors, step = load(mask, 0, column), load(new, place, column) - load(mean, k, column)
            own = factors * load(mean, k, column)
            for p in range(starts[k], starts[k + 1]):
                ahead = rows[min(p + _AHEAD, len(rows) - 1)]
                prefetch(row_sums, ahead, column, (0,))
                prefetch(sites, ahead, 0, (0,))
                row, x = rows[p], values[p]
                sums = load(row_sums, row, column)
                sites[row, 1] -= sites[row, 0] * x * total((sums - x * own) * step)
                store(row_sums, row, column, sums + x * factors * step)
            store(mean, k, column, load(new, place, column))
