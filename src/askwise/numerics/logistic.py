"""The logistic function, and its averages under a Gaussian by Gauss–Hermite quadrature."""

import numpy as np

from askwise.numerics.arrays import Floats
from askwise.numerics.jit import jit


def gauss_hermite(size: int) -> tuple[Floats, Floats]:
    """Nodes and weights such that Σ weight · g(node) ≈ E[g(x)] for a standard normal x."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(size)
    return nodes, weights / weights.sum()


_NODES, _WEIGHTS = (values.astype(np.float32) for values in gauss_hermite(9))
_ONE, _LIMIT, _SCALE = np.float32(1), np.float32(30), np.float32(-1 / 64)
_C2, _C3, _C4, _C5 = (np.float32(1 / factorial) for factorial in (2, 6, 24, 120))


def sigmoid(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(x, -80)))  # no overflow, even in float32


def average_sigmoid(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """E[σ(f)] and E[σ′(f)] for f ~ N(mean, variance), elementwise in float32."""
    chance, slope = np.empty((2, *mean.shape), np.float32)
    _average_sigmoid(mean.ravel(), variance.ravel(), chance.ravel(), slope.ravel())
    return chance, slope


@jit
def _average_sigmoid(mean: Floats, variance: Floats, chance: Floats, slope: Floats) -> None:
    for p in range(len(mean)):
        spread, first, second = np.sqrt(variance[p]), np.float32(0), np.float32(0)
        for node in range(len(_NODES)):
            # exp(−f) as a series for exp(−f/64), squared six times: a call to exp would not vectorise
            x = min(max(mean[p] + spread * _NODES[node], -_LIMIT), _LIMIT) * _SCALE
            odds = _ONE + x * (_ONE + x * (_C2 + x * (_C3 + x * (_C4 + x * _C5))))
            for _ in range(6):
                odds *= odds
            value = _ONE / (_ONE + odds)
            first += _WEIGHTS[node] * value
            second += _WEIGHTS[node] * value * value * odds
        chance[p], slope[p] = first, second
