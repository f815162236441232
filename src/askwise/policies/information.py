"""Policies that go by what an answer would teach."""

from askwise.policies.contract import Policy

_KINDNESS = 2  # the power of the chance of success in `gentle`


def entropy() -> Policy:
    return Policy(lambda forecast, _: forecast.information, frozenset({"information"}))


def variance() -> Policy:
    return Policy(lambda forecast, _: forecast.variance, frozenset({"variance"}))


def precise() -> Policy:
    return Policy(lambda forecast, _: forecast.error_reduction, frozenset({"error_reduction"}))


def gentle() -> Policy:
    return Policy(
        lambda forecast, _: forecast.error_reduction * forecast.chance**_KINDNESS,
        frozenset({"error_reduction", "chance"}),
    )
