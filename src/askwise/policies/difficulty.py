"""Policies that go by the chance of success."""

from askwise.errors import InputError
from askwise.policies.contract import Policy


def easiest() -> Policy:
    return Policy(lambda forecast, _: forecast.chance, frozenset({"chance"}))


def target(chance: float = 0.7) -> Policy:
    if not 0 < chance < 1:
        raise InputError(f"A target is a chance between 0 and 1, as in target:0.7, not {chance:g}.")
    return Policy(lambda forecast, _: -abs(forecast.chance - chance), frozenset({"chance"}))


def half() -> Policy:
    return target(0.5)
