"""What a policy is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askwise.beliefs.contract import Belief, Forecast, History
from askwise.errors import InputError
from askwise.numerics.arrays import Floats

_MEANINGS = {"chance": "a chance of success, which only right/wrong answers have (see --positive-from)"}
_MEANINGS |= dict.fromkeys(["curriculum", "mastery", "gain"], "a model of people who learn, such as ktm")

Score = Callable[[Forecast, History], Floats]
"""With the shape (people, items). The highest is asked."""


class Policy(NamedTuple):
    """Scores each item for each person. What is allowed, and the draw among the best, lie elsewhere."""

    score: Score
    needs: frozenset[str] = frozenset()  # the members of `Forecast` that `score` reads
    name: str = ""
    draws: int = 0  # if any, it scores that many draws from the belief, and each has an equal say
    soft: bool = False  # items are drawn in proportion to exp(score), and not among the best
    explore: float = 0  # how often any allowed item is drawn instead

    def check(self, belief: Belief) -> None:
        for need in sorted((self.needs | {"draws"} if self.draws else self.needs) - belief.offers):
            meaning = _MEANINGS.get(need, f"{need.replace('_', ' ')}, which this model cannot give")
            raise InputError(f"The policy {self.name!r} needs {meaning}. Choose another policy.")


def highest(member: str, draws: int = 0) -> Policy:
    """The policy that goes by one array of the forecast."""
    return Policy(lambda forecast, _: getattr(forecast, member), frozenset({member}), draws=draws)


def chance_of(text: str, name: str) -> float:
    if not 0 < (chance := float(text)) < 1:
        raise InputError(f"{name} takes a chance between 0 and 1, as in {name}:0.7, not {chance:g}.")
    return chance


def tally(history: History) -> tuple[Floats, Floats]:
    """Each person's number of responses, and their sum."""
    responses = np.array([answers.response for answers in history] or [np.full(1, np.nan)])
    given = ~np.isnan(responses)
    return given.sum(axis=0), responses.sum(axis=0, where=given)
