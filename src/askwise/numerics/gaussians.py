"""Small Gaussians in batches. Each has a mean (size,) and a covariance (size, size), in float64."""

import numpy as np

from askwise.numerics.arrays import Floats, new_table
from askwise.numerics.jit import jit

SUREST = 1 - 1e-6  # the share of a variance that one observation may remove: rounding must not take it all


def trace_rows(matrices: Floats) -> Floats:
    """A table whose row for a symmetric A has the dot product trace(A B) with a packed symmetric B."""
    count, size, _ = matrices.shape
    out = new_table(count, size * (size + 1) // 2)
    _trace_rows(matrices, out)
    return out


def moment_rows(mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """For u = (1, θ), a table of E[u] and the `trace_rows` of E[u uᵀ]."""
    count, size = mean.shape
    first, second = new_table(count, size + 1), new_table(count, (size + 1) * (size + 2) // 2)
    _moment_rows(mean, covariance, first, second)
    return first, second


def observe(
    mean: Floats, covariance: Floats, z: Floats, slope: Floats, curvature: Floats
) -> tuple[Floats, Floats]:
    """m + slope · S z and S − curvature · S z zᵀ S."""
    mean, covariance = mean.copy(), covariance.copy()
    _observe(mean, covariance, z, slope, curvature, np.empty(mean.shape[1]))
    return mean, covariance


@jit
def _trace_rows(matrices: Floats, out: Floats) -> None:
    for k in range(len(out)):
        at = 0
        for i in range(matrices.shape[1]):
            for j in range(i):
                out[k, at + j] = 2 * matrices[k, i, j]
            out[k, at + i] = matrices[k, i, i]
            at += i + 1


@jit
def _moment_rows(mean: Floats, covariance: Floats, first: Floats, second: Floats) -> None:
    for k in range(len(mean)):
        first[k, 0] = second[k, 0] = at = 1
        for i in range(mean.shape[1]):
            first[k, i + 1], second[k, at] = mean[k, i], 2 * mean[k, i]
            for j in range(i):
                second[k, at + 1 + j] = 2 * (covariance[k, i, j] + mean[k, i] * mean[k, j])
            second[k, at + 1 + i] = covariance[k, i, i] + mean[k, i] * mean[k, i]
            at += i + 2


@jit
def _observe(
    mean: Floats, covariance: Floats, z: Floats, slope: Floats, curvature: Floats, pull: Floats
) -> None:
    size = len(pull)
    for k in range(len(mean)):
        variance = 0.0
        for i in range(size):
            total = 0.0
            for j in range(size):
                total += covariance[k, i, j] * z[k, j]
            pull[i] = total
            variance += total * z[k, i]
        shrinkage = min(curvature[k], SUREST / variance)
        for i in range(size):
            mean[k, i] += slope[k] * pull[i]
            for j in range(size):
                covariance[k, i, j] -= shrinkage * (pull[i] * pull[j])
