"""When an interview ends."""

import math
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from askwise.beliefs.contract import Belief, Estimate
from askwise.errors import InputError, check_share, check_whole
from askwise.interview.step import Sitting
from askwise.numerics.arrays import Floats, Ints
from askwise.policies.contract import tally

REASONS = {
    "": "",
    "decision": "the result is clearly on one side of the pass mark",
    "precision": "the estimate is precise enough",
    "length": "all its questions are asked",
    "exhausted": "no item is left that may be asked",
}
_FARTHEST = 10  # standard deviations from the population's mean
GOING, DECISION, PRECISION, LENGTH, EXHAUSTED = range(len(REASONS))


class Stopping(NamedTuple):
    """It ends at the first of these that is given and holds."""

    questions: int | None = None
    precision: float | None = None  # the standard error
    pass_mark: float | None = None
    level: float = 0.95  # of the interval, which must lie on one side of the mark

    def checked(self) -> Stopping:
        if self.questions is not None:
            check_whole("The number of questions", self.questions, 0)
        check_share("The level", self.level, 0.95)
        for name, value, least in ("precision", self.precision, 0), ("pass mark", self.pass_mark, -math.inf):
            if value is not None and not (isinstance(value, Real) and least < float(value) < math.inf):
                raise InputError(f"The {name} must be a {'' if least else 'positive '}number, not {value!r}.")
        return Stopping(*(np.asarray(value).item() for value in self))

    def check_against(self, newcomer: Belief) -> None:
        if self.precision is None and self.pass_mark is None:
            return
        value, error = (own.item() for own in newcomer.estimate())
        if math.isnan(error):
            raise InputError(
                "This model has no standard errors, so it cannot stop on a precision or a pass mark."
            )
        if self.pass_mark is not None and abs(self.pass_mark - value) > _FARTHEST * error:
            raise InputError(
                f"The pass mark {self.pass_mark:g} is off the scale. It applies to the {newcomer.measure}, "
                f"which is {value:.2g} ± {error:.2g} among people."
            )

    def interval(self, estimate: Estimate) -> tuple[Floats, Floats]:
        reach = NormalDist().inv_cdf((1 + self.level) / 2) * estimate.error
        return estimate.value - reach, estimate.value + reach

    def reasons(self, sitting: Sitting) -> Ints:
        """For each person, a place in `REASONS`. An early stop needs an answer, and the quotas met."""
        full = self.questions is not None and len(sitting.history) >= self.questions
        reasons = np.full(len(sitting.allowed), LENGTH if full else GOING)
        if self.precision is None and self.pass_mark is None:
            return reasons
        estimate, early = sitting.belief.estimate(), np.zeros_like(reasons)
        if self.precision is not None:
            early[estimate.error <= self.precision] = PRECISION
        if self.pass_mark is not None:
            lower, upper = self.interval(estimate)
            early[(lower > self.pass_mark) | (upper < self.pass_mark)] = DECISION
        for person in np.flatnonzero(early * tally(sitting.history)[0]).tolist():
            if sitting.restraints.simple or sitting.restraints.met(sitting.asked(person)):
                reasons[person] = early[person]
        return reasons
