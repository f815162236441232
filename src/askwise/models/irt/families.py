"""Each kind of item response model, by name."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askwise.errors import InputError
from askwise.irt.curves import Cumulative, Curve, Guessing, Steps
from askwise.numerics.arrays import Floats


class Family(NamedTuple):
    curve: Callable[[Floats], Curve]  # for these levels of response
    slopes: bool  # whether each item has its own
    binary: bool  # whether it takes only right/wrong answers


def _cumulative(levels: Floats) -> Curve:
    return Cumulative(len(levels))


def _steps(levels: Floats) -> Curve:
    """Counted in usual steps, so that a level that nobody used leaves a gap."""
    gaps = np.diff(levels)
    return Steps(tuple((levels - levels[0]) / np.quantile(gaps, 0.5, method="lower")))


FAMILIES = {
    "rasch": Family(_cumulative, slopes=False, binary=True),
    "2pl": Family(_cumulative, slopes=True, binary=True),
    "3pl": Family(lambda _: Guessing(2), slopes=True, binary=True),
    "graded": Family(_cumulative, slopes=True, binary=False),
    "partial-credit": Family(_steps, slopes=False, binary=False),
    "generalized-partial-credit": Family(_steps, slopes=True, binary=False),
}


def family_name(given: object) -> str:
    if (name := "-".join(str(given).lower().replace("_", " ").split())) not in FAMILIES:
        raise InputError(
            f"There is no item response model called {given!r}. Choose among {', '.join(FAMILIES)}."
        )
    return name
