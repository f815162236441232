"""What policies and interviews may ask of any belief. Items are numbered as in the model's bank."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

from askwise.numerics.arrays import Floats, Ints


class Answers(NamedTuple):
    """One answer from each person of a batch."""

    item: Ints  # (people,)
    response: Floats  # (people,); NaN for a person who gave none


History = Sequence[Answers]


class Forecast(Protocol):
    """What asking some items would bring. Each array is (people, items), and is computed when first used."""

    @property
    def expected(self) -> Floats:
        """The expected response."""

    @property
    def chance(self) -> Floats:
        """The probability of a right answer."""

    @property
    def variance(self) -> Floats:
        """The variance of the item's score that comes from doubt about the person."""

    @property
    def information(self) -> Floats:
        """The expected fall in the belief's entropy."""

    @property
    def error_reduction(self) -> Floats:
        """The expected fall in the error of the predictions for the other items."""


class Belief(Protocol):
    """q(θ | answers) for a batch of people. It never changes, so holding one is as good as a copy."""

    @property
    def offers(self) -> frozenset[str]:
        """The fields of `Forecast` that this belief can give."""

    def __len__(self) -> int: ...

    def forecast(self, items: Ints) -> Forecast:
        """For each person's own row of `items`, whose shape is (people, items)."""

    def update(self, answers: Answers) -> Self:
        """The belief after one more answer from each person."""

    def select(self, people: Ints) -> Self:
        """Some people of the batch, who may repeat."""

    def state(self) -> dict[str, Any]:
        """What was learned about the people, as JSON values."""

    def restore(self, state: dict[str, Any]) -> Self:
        """The belief of the same model that had this `state`."""
