"""Policies that go by the chance of success."""

import numpy as np

from askwise.beliefs.contract import Forecast, History
from askwise.numerics.arrays import Floats
from askwise.policies.contract import Policy, chance_of, highest, tally

_KINDNESS = 2  # the power of the chance of success in `gentle`
_BAND = 0.025  # how far the chance may stray from its aim for a more telling item
_HORIZON = 10  # questions over which a shortfall of successes is made up


def easiest() -> Policy:
    return highest("chance")


def target(chance: str = "0.7") -> Policy:
    aim = chance_of(chance, "target")
    return Policy(lambda forecast, _: -abs(forecast.chance - aim), frozenset({"chance"}))


def half() -> Policy:
    return target("0.5")


def gentle(rate: str | None = None) -> Policy:
    needs = frozenset({"error_reduction", "chance"})
    if rate is None:
        return Policy(lambda forecast, _: forecast.error_reduction * forecast.chance**_KINDNESS, needs)
    wanted = chance_of(rate, "gentle")

    def score(forecast: Forecast, history: History) -> Floats:
        answered, right = tally(history)
        room = min(wanted, 1 - wanted)  # the same each way, or the rate would be biased
        aim = wanted + np.clip((wanted * answered - right) / _HORIZON, -room, room)
        gap = (forecast.chance - aim[:, None].astype(np.float32)) / _BAND
        return np.log(np.maximum(forecast.error_reduction, 1e-20)) - gap * gap / 2

    return Policy(score, needs)
