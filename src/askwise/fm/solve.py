"""From the sums over a block's rows to its posterior.

The kernels hold one block in each lane of a tile, so that scalar algebra solves 16 blocks at once,
at any rank. Index 0 of their vectors and packed matrices belongs to the constant in (1, w, v).
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks, swap
from askwise.fm.likelihoods import Random
from askwise.numerics.arrays import TILE, Floats, Ints, new_table, positions
from askwise.numerics.jit import jit
from askwise.numerics.lanes import load, store
from askwise.numerics.normal import standard_normal

_RIDGE = 1 + 2e-6  # on the diagonal: keeps A positive definite through float32 rounding


class Sums(NamedTuple):
    """All that blocks need from their rows, each with a curvature h, a target t and a partner c.

    Sums over disjoint sets of rows add up.
    """

    first: Floats  # table (features, rank + 2): Σ t E[c]
    second: Floats  # table (features, packed): Σ h E[c cᵀ]


class Outcome(NamedTuple):
    """Totals over the blocks just solved."""

    moved: float  # Σ δᵀ A δ over the steps δ to A⁻¹b: twice what the means had left to gain in the ELBO
    misfit: float  # Σ over rows of E[h f² − 2 t f]
    second: Floats  # Σ E[θ θᵀ]


class Keep(IntEnum):
    """The covariance that a block is given."""

    FULL = 0  # A⁻¹
    DIAGONAL = 1  # 1 / diag(A)
    POINT = 2  # none


class Stride(NamedTuple):
    relaxation: float  # each mean goes this many times the way to A⁻¹b,
    reach: float  # but no further than this distance
    keep: int = Keep.FULL.value


def solve(
    sums: Sums, precision: Floats, shift: Floats, stride: Stride, blocks: Blocks, rng: Random | None = None
) -> Outcome:
    """Move `blocks` to N(A⁻¹b, A⁻¹), or with `rng` to a draw from it, in place.

    With c = (g, z), the prior's `precision` Λ, and each block's `shift` Λν,

        A = Λ + Σ h E[z zᵀ]        b = Λν + Σ (t E[z] − h E[g z]).
    """
    size, packed = blocks.rank + 2, sums.second.shape[1]
    at, swapped, totals = positions(size), swap(blocks.rank), np.zeros(packed + 2)
    prior = precision.astype(np.float32), shift.astype(np.float32)
    scratch = new_table(3 * packed, TILE).reshape(3, -1, TILE), new_table(6 * size, TILE).reshape(6, -1, TILE)
    noise = np.empty((0, size), np.float32)
    if rng:  # Adler's over-relaxation: with this much noise, any relaxation below 2 keeps the distribution
        noise = standard_normal(rng, len(blocks), size) * (2 / stride.relaxation - 1) ** 0.5
    _solve(*sums, *prior, noise, stride, blocks.first, blocks.second, at, swapped, *scratch, totals)
    return Outcome(totals[-2], totals[-1], totals[at[swapped[1:]][:, swapped[1:]]])


@jit
def _solve(
    pulls: Floats,
    curvatures: Floats,
    precision: Floats,
    shift: Floats,
    noise: Floats,
    stride: Stride,
    first: Floats,
    second: Floats,
    at: Ints,
    swapped: Ints,
    matrices: Floats,
    vectors: Floats,
    totals: Floats,
) -> None:
    curvature, covariance, moments = matrices[0], matrices[1], matrices[2]
    pull, mean, gradient, spare, outcome = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    for start in range(0, len(first), TILE):
        count = min(TILE, len(first) - start)
        _to_lanes(curvatures, start, count, curvature)
        _to_lanes(pulls, start, count, pull)
        _to_lanes(shift, start, count, gradient[1:])
        _to_lanes(first, start, count, spare)
        for i in range(len(at)):
            store(mean, i, 0, load(spare, swapped[i], 0))

        # Solving for the step, A⁻¹(b − A m), lets each sweep correct the rounding of the one before.
        for i in range(1, len(at)):
            slope = load(gradient, i, 0) + load(pull, i, 0) - load(curvature, at[i, 0], 0)
            for j in range(1, len(at)):
                entry = load(curvature, at[i, j], 0) + precision[i - 1, j - 1]
                slope -= entry * load(mean, j, 0)
                store(covariance, at[i, j], 0, entry * _RIDGE if i == j else entry)
            store(gradient, i, 0, slope)
        if len(noise):
            _to_lanes(noise, start, count, vectors[5])
        _invert(covariance, at, spare, vectors[5, : len(at) * (len(noise) > 0)], gradient)
        moved = length = misfit = load(mean, 0, 0) * 0
        for i in range(1, len(at)):
            step = load(covariance, at[i, 1], 0) * load(gradient, 1, 0)
            for j in range(2, len(at)):
                step += load(covariance, at[i, j], 0) * load(gradient, j, 0)
            moved += step * load(gradient, i, 0)
            length += step * step
            store(spare, i, 0, step)
        store(spare, 0, 0, length)
        for lane in range(TILE):
            spare[0, lane] = min(stride.relaxation, stride.reach / np.sqrt(spare[0, lane]))
        for i in range(1, len(at)):
            store(mean, i, 0, load(mean, i, 0) + load(spare, 0, 0) * load(spare, i, 0))

        if stride.keep != Keep.FULL:
            covariance[:] = 0
        if stride.keep == Keep.DIAGONAL:
            for i in range(1, len(at)):
                store(covariance, at[i, i], 0, 1 / (load(curvature, at[i, i], 0) + precision[i - 1, i - 1]))
        for i in range(len(at)):
            misfit -= 2 * load(pull, i, 0) * load(mean, i, 0)
            for j in range(i + 1):
                moment = load(mean, i, 0) * load(mean, j, 0) + load(covariance, at[i, j], 0)
                misfit += (1 if i == j else 2) * moment * load(curvature, at[i, j], 0)
                store(moments, at[swapped[i], swapped[j]], 0, moment)
            store(spare, swapped[i], 0, load(mean, i, 0))
        _from_lanes(spare, first, start, count)
        _from_lanes(moments, second, start, count)
        store(outcome, 0, 0, moved)
        store(outcome, 1, 0, misfit)
        for lane in range(count):
            totals[-2] += outcome[0, lane]
            totals[-1] += outcome[1, lane]
            for column, value in enumerate(second[start + lane]):
                totals[column] += value


@jit
def _invert(matrix: Floats, at: Ints, column: Floats, noise: Floats, gradient: Floats) -> None:
    """Invert in place from index 1 on, with the sweep operator, which leaves −A⁻¹.

    On the way it meets the columns of A's Cholesky factor, which add any `noise` to the gradient as N(0, A).
    """
    size = len(at)
    for pivot in range(1, size):
        for i in range(1, size):
            store(column, i, 0, load(matrix, at[i, pivot], 0))
        reciprocal = 1 / load(column, pivot, 0)
        if len(noise):
            for lane in range(TILE):
                noise[pivot, lane] /= np.sqrt(column[pivot, lane])
            for i in range(pivot, size):
                store(gradient, i, 0, load(gradient, i, 0) + load(column, i, 0) * load(noise, pivot, 0))
        for i in range(1, size):
            scaled, row = load(column, i, 0) * reciprocal, at[i, 0]
            for j in range(1, i + 1):
                store(matrix, row + j, 0, load(matrix, row + j, 0) - scaled * load(column, j, 0))
        for i in range(1, size):
            store(matrix, at[i, pivot], 0, load(column, i, 0) * reciprocal)
        store(matrix, at[pivot, pivot], 0, -1 * reciprocal)
    for entry in range(len(matrix)):
        store(matrix, entry, 0, -1 * load(matrix, entry, 0))


@jit
def _to_lanes(table: Floats, start: int, count: int, lanes: Floats) -> None:
    for lane in range(count):
        row = table[start + lane]
        for entry in range(len(lanes)):
            lanes[entry, lane] = row[entry]


@jit
def _from_lanes(lanes: Floats, table: Floats, start: int, count: int) -> None:
    for lane in range(count):
        row = table[start + lane]
        for entry in range(len(lanes)):
            row[entry] = lanes[entry, lane]
