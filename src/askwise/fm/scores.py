"""The scores of rows with any sparse features, for every method. A table θ holds (w, v) for each feature.

    f = Σ x w + Σ_{k<l} x_k x_l ⟨v_k, v_l⟩

A row's `sums` are (1, Σ x v), and z = sums − x (0, v) is the derivative of f with respect to x θ.
"""

from collections.abc import Callable, Sequence

import numpy as np

from askwise.numerics.arrays import TILE, Floats, new_table
from askwise.numerics.jit import inlined, jit
from askwise.numerics.lanes import load, store, total
from askwise.numerics.matrix import Entries, Matrix
from askwise.numerics.threads import Map, split

_CHUNK = 50_000  # entries in one piece of work
_REUSE = 40  # entries for each feature in a piece, which repay bringing each draw into the cache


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


def sampled_scores(matrix: Matrix, draws: Sequence[Floats], apply: Map) -> tuple[Floats, Floats]:
    """The mean and variance of each row's score over a stack of tables."""

    def score(some: Matrix) -> tuple[Floats, Floats]:
        # Draw by draw: NumPy's own sums would round differently for one row than for many.
        total, squares = np.zeros((2, len(some)))
        for theta in draws:
            scores = point_scores(some, theta).astype(float)
            total += scores
            squares += scores * scores
        mean = total / len(draws)
        return mean, np.maximum(squares / len(draws) - mean * mean, 1e-7)

    return in_pieces(score, matrix, apply, _REUSE * matrix.width)


def in_pieces(
    score: Callable[[Matrix], tuple[Floats, Floats]], matrix: Matrix, apply: Map, size: int = 0
) -> tuple[Floats, Floats]:
    parts = apply(lambda rows: score(matrix[rows]), split(matrix.counts() + 1, max(size, _CHUNK)))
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
    return score  # type: ignore[return-value]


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
