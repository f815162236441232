"""Cubic interpolation of many curves at once, from their values at the nodes 0, 1, 2, …"""

import numpy as np

from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.jit import inlined, jit


def interpolate(table: Floats, places: Floats, curves: Ints | None = None) -> Floats:
    """For each place, all the curves of a float32 table (nodes, curves), or that place's own row of them."""
    out = np.empty((len(places), (table if curves is None else curves).shape[1]), np.float32)
    if curves is None:
        _all_curves(table, places, out)
    else:
        _own_curves(table, places, curves, out)
    return out


@inlined
def _weights(place: float, nodes: int) -> tuple[int, np.float32, np.float32, np.float32, np.float32]:
    """The first of four nodes, and Lagrange's weights. A place off the nodes counts as their end."""
    place = min(place, nodes - 1.0) if place > 0 else 0.0
    first = min(max(int(place) - 1, 0), nodes - 4)
    a, b, c, d = place - first, place - first - 1, place - first - 2, place - first - 3
    f = np.float32
    return first, f(-b * c * d / 6), f(a * c * d / 2), f(-a * b * d / 2), f(a * b * c / 6)


@jit
def _all_curves(table: Floats, places: Floats, out: Floats) -> None:
    for row in range(len(out)):
        q, a, b, c, d = _weights(places[row], len(table))
        for j in range(out.shape[1]):
            out[row, j] = a * table[q, j] + b * table[q + 1, j] + c * table[q + 2, j] + d * table[q + 3, j]


@jit
def _own_curves(table: Floats, places: Floats, curves: Ints, out: Floats) -> None:
    for row in range(len(out)):
        q, a, b, c, d = _weights(places[row], len(table))
        for at, j in enumerate(curves[row]):
            out[row, at] = a * table[q, j] + b * table[q + 1, j] + c * table[q + 2, j] + d * table[q + 3, j]
