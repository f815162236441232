"""The variance of a row's score under independent Gaussian posteriors N(m, C), exactly:

    Var f = Σ x² zᵀ C z + Σ_{k<l} x_k² x_l² trace(C_k C_l)

Both terms follow from the row's M = Σ x² C, less what pairs a feature with itself, in O(entries · D²).
"""

from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks, swap
from askwise.fm.scores import factor_mask, in_pieces, point_scores
from askwise.numerics.arrays import TILE, Floats, Ints, new_table, padded, positions
from askwise.numerics.jit import jit
from askwise.numerics.lanes import load, prefetch, store, total
from askwise.numerics.matrix import Entries, Matrix
from askwise.numerics.threads import Map

_AHEAD = 4  # entries between a prefetch and its load


class Gaussians(NamedTuple):
    """Independent posteriors N(m, C), laid out for rows with many features."""

    mean: Floats  # table (features, D)
    spread: Floats  # table (features, (D + 1) · padded D): the rows of C, and then C (0, v)
    own: Floats  # (features,): vᵀ C v − ‖C‖² / 2 over the factors, the terms that pair a feature with itself

    @classmethod
    def of(cls, blocks: Blocks) -> Gaussians:
        size, count, inner = blocks.rank + 1, len(blocks), swap(blocks.rank)[1:]
        out = cls(
            new_table(count, size), new_table(count, (size + 1) * padded(size)), np.empty(count, np.float32)
        )
        _unpack(blocks.first, blocks.second, inner, positions(size + 1), *out)
        return out


class Doubts(NamedTuple):
    """For each feature, sums over its rows that are weighted by their curvatures h."""

    # table (features, (D + 3) · padded D): the rows of Σ h x² Cov(z), then Σ h x Σ_l x_l² C_l z_l over all
    # the row's features, Σ h x³ z and Σ h x z
    sums: Floats
    mass: Floats  # (features,): Σ h x²

    @classmethod
    def zeros(cls, count: int, size: int) -> Doubts:
        return cls(new_table(count, (size + 3) * padded(size)), np.zeros(count, np.float32))


def score_variances(
    matrix: Matrix,
    gaussians: Gaussians,
    sums: Floats,
    curvature: Floats | None = None,
    doubts: Doubts | None = None,
) -> Floats:
    """Given curvatures, it adds the rows to `doubts` too."""
    out, width = np.empty(len(matrix), np.float32), gaussians.mean.shape[1]
    scratch = new_table(1, gaussians.spread.shape[1] + width)
    doubts = doubts or Doubts.zeros(0, 1)
    curvature = out[:0] if curvature is None else curvature
    _variances(matrix.entries, *gaussians, factor_mask(width), sums, scratch, curvature, *doubts, out)
    return np.maximum(out, 1e-7, out=out)  # rounding can take it below zero


def gaussian_scores(matrix: Matrix, blocks: Blocks, apply: Map) -> tuple[Floats, Floats]:
    """The mean and variance of each row's score."""
    gaussians = Gaussians.of(blocks)

    def score(some: Matrix) -> tuple[Floats, Floats]:
        sums = new_table(len(some), blocks.rank + 1)
        return point_scores(some, gaussians.mean, sums), score_variances(some, gaussians, sums)

    return in_pieces(score, matrix, apply)


@jit
def _unpack(
    first: Floats, second: Floats, inner: Ints, at: Ints, mean: Floats, spread: Floats, own: Floats
) -> None:
    size, width = len(inner), mean.shape[1]
    for k in range(len(mean)):
        for i in range(size):
            mean[k, i] = first[k, inner[i]]
        self_pairs = np.float32(0)
        for i in range(size):
            pull = norm = np.float32(0)
            for j in range(size):
                entry = second[k, at[inner[i], inner[j]]] - mean[k, i] * mean[k, j]
                spread[k, i * width + j] = entry
                if j:
                    pull += entry * mean[k, j]
                    norm += entry * entry
            spread[k, size * width + i] = pull
            if i:
                self_pairs += mean[k, i] * pull - norm / 2
        own[k] = self_pairs


@jit
def _variances(
    entries: Entries,
    mean: Floats,
    spread: Floats,
    own: Floats,
    mask: Floats,
    sums: Floats,
    scratch: Floats,
    curvature: Floats,
    doubts: Floats,
    mass: Floats,
    out: Floats,
) -> None:
    starts, index, values = entries
    width = mean.shape[1]
    end = spread.shape[1] - width  # scratch holds M = Σ x² C up to here, and then u = Σ x² C z
    for row in range(len(out)):
        variance = np.float32(0)
        for column in range(0, end + width, TILE):
            store(scratch, 0, column, load(mask, 0, 0) * 0)
        for p in range(starts[row], starts[row + 1]):
            k, x, ahead = index[p], values[p], index[min(p + _AHEAD, len(index) - 1)]
            for column in range(0, end, TILE):
                prefetch(spread, ahead, column, (0,))
                store(scratch, 0, column, load(scratch, 0, column) + x * x * load(spread, k, column))
            for column in range(end, end + width, TILE):
                store(scratch, 0, column, load(scratch, 0, column) + x * x * x * load(spread, k, column))
            variance += x * x * x * x * own[k]
        for column in range(0, width, TILE):
            selves, product = load(scratch, 0, end + column), load(scratch, 0, column)
            norm = product * 0
            for i in range(1, end // width):
                line = load(scratch, 0, i * width + column)
                product += sums[row, i] * line
                norm += line * line
            variance += total(
                load(sums, row, column) * (product - 2 * selves) + 0.5 * norm * load(mask, 0, column)
            )
            store(scratch, 0, end + column, product - selves)
        out[row] = variance
        if not len(curvature):
            continue
        for p in range(starts[row], starts[row + 1]):
            k, x = index[p], values[p]
            once, twice = curvature[row] * x, curvature[row] * x * x
            mass[k] += twice
            ahead = index[min(p + _AHEAD, len(index) - 1)]
            for column in range(width, doubts.shape[1], TILE):
                prefetch(doubts, ahead, column, (0,))
            for column in range(width, end, TILE):
                others = load(scratch, 0, column) - x * x * load(spread, k, column)
                store(doubts, k, column, load(doubts, k, column) + twice * others)
            for column in range(0, width, TILE):
                z, at = (
                    load(sums, row, column) - x * load(mask, 0, column) * load(mean, k, column),
                    end + column,
                )
                store(doubts, k, at, load(doubts, k, at) + once * load(scratch, 0, at))
                store(doubts, k, at + width, load(doubts, k, at + width) + twice * x * z)
                store(doubts, k, at + 2 * width, load(doubts, k, at + 2 * width) + once * z)
