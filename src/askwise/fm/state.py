"""What every inference method starts from and hands back."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from askwise.fm.blocks import Blocks
from askwise.fm.likelihoods import Likelihood
from askwise.fm.prior import Prior
from askwise.numerics.arrays import Floats


class State(NamedTuple):
    blocks: Blocks
    priors: list[Prior]  # by group
    likelihood: Likelihood


class Fit(NamedTuple):
    state: State
    report: dict[str, float]  # the number of sweeps, and any diagnostics
    draws: Floats | None = None  # (draws, features, D), from a sampler


class Pass(NamedTuple):
    """A method yields one after each pass over the rows. It holds only until the method goes on."""

    done: float  # about how much of the work, from 0 to 1
    point: Callable[[], Floats]  # (features, D): the present means, or the present draw
    fit: Callable[[], Fit]  # the result, if this pass is the last
    drawn: bool = False


def finish(passes: Iterable[Pass], progress: Callable[[float], None] = lambda done: None) -> Fit:
    for last in passes:
        progress(last.done)
    return last.fit()
