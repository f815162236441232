"""Limited-memory BFGS. SciPy's cannot start from a curvature that the caller knows, and is slow to import."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from askwise.numerics.arrays import Floats

_MEMORY = 20
_REACH = 2.0  # that any coordinate moves in one step
_HALVINGS = 20
_ROUNDING = 1e-7  # of a value that was summed in float32


class Slope[Found](NamedTuple):
    value: float
    gradient: Floats
    step: Callable[[Floats], Floats]  # multiplies by a guess at the inverse of the curvature
    found: Found  # on the way, for the caller


def climb[Found](
    slope: Callable[[Floats], Slope[Found] | None], point: Floats
) -> Iterator[tuple[Floats, Found, float]]:
    """Higher and higher points, each with about twice what is left to gain. `slope` is None out of bounds."""
    here, memory = slope(point), deque[tuple[Floats, Floats]](maxlen=_MEMORY)
    while here:
        direction = _direction(here, memory)
        yield point, here.found, float(direction @ here.gradient)
        move = direction * min(1.0, _REACH / float(abs(direction).max()))
        for _ in range(_HALVINGS):
            there = slope(point + move)
            if there and there.value > here.value - _ROUNDING * abs(here.value):
                break
            move /= 2
        else:
            return
        if (bend := move @ (change := here.gradient - there.gradient)) > 0:
            memory.append((move / np.sqrt(bend), change / np.sqrt(bend)))
        point, here = point + move, there


def _direction[Found](here: Slope[Found], memory: deque[tuple[Floats, Floats]]) -> Floats:
    """Nocedal's two loops."""
    pull, shares = here.gradient.copy(), []
    for move, change in reversed(memory):
        shares.append(move @ pull)
        pull -= shares[-1] * change
    direction = here.step(pull)
    for move, change in memory:
        direction += (shares.pop() - change @ direction) * move
    return direction
