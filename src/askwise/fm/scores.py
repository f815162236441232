"""The scores of rows with any sparse features, for every method. A table θ holds (w, v) for each feature.

    f = Σ x w + Σ_{k<l} x_k x_l ⟨v_k, v_l⟩

A row's `sums` are (1, Σ x v), and z = sums − x (0, v) is the derivative of f with respect to x θ.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks, swap
from askwise.numerics.arrays import TILE, Floats, Ints, new_table, padded, positions
from askwise.numerics.jit import inlined, jit
from askwise.numerics.lanes import load, prefetch, store, total
from askwise.numerics.matrix import Entries, Matrix
from askwise.numerics.threads import Map, split

_CHUNK = 50_000  # entries in one piece of work
_AHEAD = 4  # entries between a prefetch and its load


def factor_mask(width: int) -> Floats:
    """One row that keeps v and drops w."""
    mask = new_table(1, width)
    mask[0, 1:] = 1
    return mask


def point_scores(matrix: Matrix, theta: Floats, sums: Floats | None = None) -> Floats:
    """Each row's score. A table `sums` with a row for each is filled too."""
    scores, mask = np.empty(len(matrix), np.float32), factor_mask(theta.shape[1])
    _point_scores(matrix.entries, theta, mask, np.empty_like(mask) if sums is None else sums, scores)
    return scores


def point_gradient(matrix: Matrix, theta: Floats, sums: Floats, slopes: Floats) -> Floats:
    """Σ slope · ∂f/∂θ over the rows."""
    out = new_table(*theta.shape)
    _point_gradient(matrix.entries, theta, factor_mask(theta.shape[1]), sums, slopes, out)
    return out


class Gaussians(NamedTuple):
    """Independent posteriors N(m, C), laid out for rows with many features."""

    mean: Floats  # table (features, D)
    spread: Floats  # table (features, (D + 1) · padded D): the rows of C, and then C (0, v)
    own: Floats  # (features,): vᵀ C v − ‖C‖² / 2 over the factors, the terms that pair a feature with itself

    @classmethod
    def of(cls, blocks: Blocks) -> "Gaussians":
        size, count, inner = blocks.rank + 1, len(blocks), swap(blocks.rank)[1:]
        out = cls(
            new_table(count, size), new_table(count, (size + 1) * padded(size)), np.empty(count, np.float32)
        )
        _unpack(blocks.first, blocks.second, inner, positions(size + 1), *out)
        return out


class Doubts(NamedTuple):
    """For each feature, sums over its rows that are weighted by their curvatures h."""

    # table (features, (D + 3) · padded D): the rows of Σ h x² Cov(z), then Σ h x Σ_l x_l² C_l z_l over all the
    # row's features, Σ h x³ z and Σ h x z
    sums: Floats
    mass: Floats  # (features,): Σ h x²

    @classmethod
    def zeros(cls, count: int, size: int) -> "Doubts":
        return cls(new_table(count, (size + 3) * padded(size)), np.zeros(count, np.float32))


def score_variances(
    matrix: Matrix,
    gaussians: Gaussians,
    sums: Floats,
    curvature: Floats | None = None,
    doubts: Doubts | None = None,
) -> Floats:
    """The exact variance of each row's score. Given curvatures, it adds the rows to `doubts` too.

    Var f = Σ x² zᵀ C z + Σ_{k<l} x_k² x_l² trace(C_k C_l)
    """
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

    return _in_pieces(score, matrix, apply)


def sampled_scores(matrix: Matrix, draws: Iterable[Floats], apply: Map) -> tuple[Floats, Floats]:
    """The mean and variance of each row's score over a stack of tables."""

    def score(some: Matrix) -> tuple[Floats, Floats]:
        scores = np.array([point_scores(some, theta) for theta in draws])
        return scores.mean(axis=0), np.maximum(scores.var(axis=0), 1e-7)

    return _in_pieces(score, matrix, apply)


def _in_pieces(
    score: Callable[[Matrix], tuple[Floats, Floats]], matrix: Matrix, apply: Map
) -> tuple[Floats, Floats]:
    parts = apply(lambda rows: score(matrix[rows]), split(matrix.counts() + 1, _CHUNK))
    mean, variance = map(np.concatenate, zip(*parts, strict=True))
    return mean, variance


@inlined
def score_row(entries: Entries, row: int, theta: Floats, mask: Floats, sums: Floats, at: int) -> float:
    """One row's score. Its sums go to row `at` of `sums`."""
    starts, index, values = entries
    score = np.float32(0)
    for column in range(0, theta.shape[1], TILE):
        running = pairs = load(mask, 0, column) * 0
        for p in range(starts[row], starts[row + 1]):
            term = values[p] * load(theta, index[p], column)
            pairs += running * term
            running += term
        factors = load(mask, 0, column)
        score += total(pairs * factors + running * (1 - factors))
        store(sums, at, column, running * factors + (1 - factors))
    return score


@jit
def _point_scores(entries: Entries, theta: Floats, mask: Floats, sums: Floats, scores: Floats) -> None:
    for row in range(len(scores)):
        scores[row] = score_row(entries, row, theta, mask, sums, min(row, len(sums) - 1))


@jit
def _point_gradient(
    entries: Entries, theta: Floats, mask: Floats, sums: Floats, slopes: Floats, out: Floats
) -> None:
    starts, index, values = entries
    for column in range(0, theta.shape[1], TILE):
        factors = load(mask, 0, column)
        for row, slope in enumerate(slopes):
            for p in range(starts[row], starts[row + 1]):
                k, x = index[p], values[p]
                z = load(sums, row, column) - x * factors * load(theta, k, column)
                store(out, k, column, load(out, k, column) + slope * x * z)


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
