"""What a policy is."""

from collections.abc import Callable
from typing import NamedTuple

from askwise.beliefs.contract import Belief, Forecast, History
from askwise.errors import InputError
from askwise.numerics.arrays import Floats

_MEANINGS = {"chance": "a chance of success, which only right/wrong answers have (see --positive-from)"}


class Policy(NamedTuple):
    """Scores each item for each person. What is allowed, and the draw among the best, lie elsewhere."""

    score: Callable[[Forecast, History], Floats | float]
    needs: frozenset[str] = frozenset()  # the fields of `Forecast` that `score` reads
    name: str = ""

    def check(self, belief: Belief) -> None:
        for need in sorted(self.needs - belief.offers):
            meaning = _MEANINGS.get(need, f"{need.replace('_', ' ')}, which this model cannot give")
            raise InputError(f"The policy {self.name!r} needs {meaning}. Choose another policy.")
