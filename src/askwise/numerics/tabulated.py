"""Smooth functions of a score, read from a table where computing them would be slow."""

import numpy as np

from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.jit import inlined, jit
from askwise.numerics.logistic import gauss_hermite

_END, _PER_UNIT = 16, 32
GRID = np.linspace(-_END, _END, 2 * _END * _PER_UNIT + 1)
_RULE = np.array(gauss_hermite(5), np.float32)


@inlined
def _locate(x: float) -> tuple[int, float]:
    """The point of `GRID` below x, and how far x lies toward the next. NaN goes to the first."""
    place = (min(x, _END - 1e-3) + _END) * _PER_UNIT if x > -_END else 0.0
    return int(place), place - int(place)


@inlined
def interpolate(table: Floats, code: int, x: float) -> float:
    """The function that has the values table[code] on `GRID`, and is constant beyond it."""
    at, part = _locate(x)
    return table[code, at] + part * (table[code, at + 1] - table[code, at])


def average(table: Floats, codes: Ints, mean: Floats, variance: Floats) -> Floats:
    """E[g(f)] for f ~ N(mean, variance) and each row's g = table[code]."""
    out = np.zeros(len(codes), np.float32)
    _average(table, codes, mean, np.sqrt(variance), _RULE, out)
    return out


def histogram(size: int, codes: Ints, weight: Floats, mean: Floats, variance: Floats) -> Floats:
    """The masses on `GRID` such that Σ mass · table = Σ weight · average(table), for any table."""
    out = np.zeros((size, len(GRID)))
    _histogram(codes, weight, mean, np.sqrt(variance), _RULE, out)
    return out


@jit
def _average(table: Floats, codes: Ints, mean: Floats, spread: Floats, rule: Floats, out: Floats) -> None:
    for row, code in enumerate(codes):
        total = 0.0
        for k in range(rule.shape[1]):
            total += rule[1, k] * interpolate(table, code, mean[row] + spread[row] * rule[0, k])
        out[row] = total


@jit
def _histogram(codes: Ints, weight: Floats, mean: Floats, spread: Floats, rule: Floats, out: Floats) -> None:
    for row, code in enumerate(codes):
        for k in range(rule.shape[1]):
            at, part = _locate(mean[row] + spread[row] * rule[0, k])
            out[code, at] += weight[row] * rule[1, k] * (1 - part)
            out[code, at + 1] += weight[row] * rule[1, k] * part
