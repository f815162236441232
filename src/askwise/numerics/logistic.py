"""The logistic function, and its averages under a Gaussian by quadrature.

A rule is nodes and weights such that Σ weight · g(node) ≈ E[g(x)] for a standard normal x.
"""

import numpy as np

from askwise.numerics.arrays import Floats
from askwise.numerics.jit import jit


def logit[Chance: (float, Floats)](chance: Chance) -> Chance:
    return np.log(chance / (1 - chance))


def gauss_hermite(size: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(size)
    return nodes, weights / weights.sum()


def _trapezoid(size: int) -> tuple[Floats, Floats]:
    """Evenly spaced nodes, which follow a steep sigmoid better than as many of Gauss's."""
    nodes = np.linspace(-6, 6, size)
    weights = np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()


FINE_RULE = _trapezoid(61)
_COARSE, _FINE = np.array(gauss_hermite(9), np.float32), np.array(FINE_RULE, np.float32)
_WIDE = 3  # past this variance, the coarse rule errs by over 0.001
_BLOCK = 256
_ONE, _LIMIT, _SCALE = np.float32(1), np.float32(30), np.float32(-1 / 64)
_C2, _C3, _C4, _C5 = (np.float32(1 / factorial) for factorial in (2, 6, 24, 120))


def sigmoid(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(x, -80 if x.dtype == np.float32 else -700)))  # no overflow


def average_sigmoid(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """E[σ(f)] and E[σ′(f)] for f ~ N(mean, variance), elementwise in float32."""

    def average(mean: Floats, variance: Floats, rule: Floats) -> Floats:
        out = np.zeros((2, *mean.shape), np.float32)
        _average_sigmoid(mean.ravel(), np.sqrt(variance).ravel(), rule, out[0].ravel(), out[1].ravel())
        return out

    out = average(mean, variance, _COARSE)
    if (wide := variance > _WIDE).any():
        out[:, wide] = average(mean[wide], variance[wide], _FINE)
    return out[0], out[1]


@jit
def _average_sigmoid(means: Floats, spreads: Floats, rule: Floats, chances: Floats, slopes: Floats) -> None:
    for start in range(0, len(means), _BLOCK):
        block = slice(start, start + _BLOCK)
        mean, spread, chance, slope = means[block], spreads[block], chances[block], slopes[block]
        for k in range(rule.shape[1]):
            node, weight = rule[0, k], rule[1, k]
            for p in range(len(mean)):
                # exp(−f) as a series for exp(−f/64), squared six times: a call to exp would not vectorise
                x = min(max(mean[p] + spread[p] * node, -_LIMIT), _LIMIT) * _SCALE
                odds = _ONE + x * (_ONE + x * (_C2 + x * (_C3 + x * (_C4 + x * _C5))))
                for _ in range(6):
                    odds *= odds
                value = _ONE / (_ONE + odds)
                chance[p] += weight * value
                slope[p] += weight * value * value * odds
