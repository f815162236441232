"""Policies that go by what an answer would teach."""

import numpy as np

from askwise.beliefs.contract import Forecast, History
from askwise.numerics.arrays import Floats
from askwise.policies.contract import Policy, highest, tally

_DRAWS = 32


def entropy() -> Policy:
    return highest("information")


def variance() -> Policy:
    return highest("variance")


def precise() -> Policy:
    return highest("error_reduction")


def familiar() -> Policy:
    needs = frozenset({"error_reduction", "familiarity"})
    return Policy(lambda forecast, _: forecast.error_reduction * forecast.familiarity, needs)


def fisher(criterion: str = "determinant") -> Policy:
    return highest({"determinant": "fisher", "trace": "fisher_trace"}[criterion])


def kl() -> Policy:
    """Chang and Ying's index."""

    def score(forecast: Forecast, history: History) -> Floats:
        return forecast.divergence(3 / np.sqrt(np.maximum(tally(history)[0], 1)))

    return Policy(score, frozenset({"divergence"}))


def thompson(best: str | None = None) -> Policy:
    """The best item to test with has the most information, and the best to be rated is the most liked."""

    def score(forecast: Forecast, _: History) -> Floats:
        return forecast.fisher if "chance" in forecast.offers else forecast.expected

    if best is None:
        return Policy(score, frozenset({"fisher", "expected"}), draws=_DRAWS)
    return highest({"highest": "expected", "fisher": "fisher"}[best], _DRAWS)
