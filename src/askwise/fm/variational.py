"""Coordinate ascent on the ELBO, with one Gaussian for each feature."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np

from askwise.fm.design import Design, Step
from askwise.fm.settings import Settings
from askwise.fm.solve import Keep
from askwise.fm.state import Fit, Pass, State
from askwise.fm.sweep import sweep
from askwise.numerics.threads import Map

_TOLERANCE = 3e-4  # the fit has settled once a sweep moves this little per row (see `Outcome.moved`)
_MOST_SWEEPS = 100
_RELAXATION = 1.4  # overshooting each step saves sweeps, while the steps keep shrinking


def ascend(
    design: Design, state: State, settings: Settings, apply: Map, step: Step, tolerance: float = _TOLERANCE
) -> Iterator[Pass]:
    """Sweep from `state`, whose blocks change in place, until the posterior stops moving."""
    relaxation, history, most = _RELAXATION, list[float](), settings.sweeps or _MOST_SWEEPS
    while len(history) < most:
        state, moved = sweep(design, state, step._replace(relaxation=relaxation if history else 1.0), apply)
        if history and moved > 1.2 * history[-1]:
            relaxation = max(0.7 * relaxation, 0.5)
        history.append(moved)
        settled = moved < tolerance and not settings.sweeps
        done = np.log(max(history) / moved) / np.log(max(history) / tolerance) if moved > tolerance else 1
        yield Pass(
            max(done, len(history) / most), state.blocks.mean, partial(Fit, state, {"sweeps": len(history)})
        )
        if settled:
            return
    if not settings.sweeps:
        logging.getLogger(__name__).info(
            f"The fit was still creeping after {most} sweeps, as when answers have no noise."
        )


variational = partial(ascend, step=Step(Keep.FULL))
mean_field = partial(ascend, step=Step(Keep.DIAGONAL))
