"""What policies and interviews may ask of any belief. Items are numbered as in the model's bank."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from askwise.numerics.arrays import Bools, Floats, Ints
lazy from askwise.tracing.curriculum import Curriculum


class Answers(NamedTuple):
    """One answer from each person of a batch."""

    item: Ints  # (people,)
    response: Floats  # (people,); NaN for a person who gave none


History = Sequence[Answers]


class Estimate(NamedTuple):
    """Of each person's `Belief.measure`."""

    value: Floats
    error: Floats  # the posterior's standard deviation


class Imagined(NamedTuple):
    """People who were drawn from a belief."""

    value: Callable[[], Floats]  # the true measure of each, now
    respond: Callable[[Ints, Bools], Floats]  # to one item each; NaN from those who are not asked


class Forecast(Protocol):
    """What asking some items would bring. Each array is (people, items), and is computed when first used."""

    @property
    def offers(self) -> frozenset[str]:
        """As its belief does."""

    @property
    def items(self) -> Ints:
        """The number of each item in the bank."""

    @property
    def expected(self) -> Floats:
        """The expected response."""

    @property
    def chance(self) -> Floats:
        """The probability of a right answer."""

    @property
    def familiarity(self) -> Floats:
        """The share of people in training who answered the item at all."""

    @property
    def variance(self) -> Floats:
        """The variance of the item's score that comes from doubt about the person."""

    @property
    def information(self) -> Floats:
        """The expected fall in the belief's entropy."""

    @property
    def error_reduction(self) -> Floats:
        """The expected fall in the error of the predictions for the other items."""

    @property
    def fisher(self) -> Floats:
        """Fisher's information at the present estimate; in several dimensions, its gain in determinant."""

    @property
    def fisher_trace(self) -> Floats:
        """The trace of that information."""

    def divergence(self, radius: Floats) -> Floats:
        """∫ KL(p(θ̂) ‖ p(θ)) dθ, within each person's radius of the present estimate θ̂."""


class Lessons(Forecast, Protocol):
    """The forecast of a belief about people who learn."""

    curriculum: Curriculum
    mastered_at: float

    @property
    def mastery(self) -> Floats:
        """With the shape (people, skills)."""

    @property
    def gain(self) -> Floats:
        """How far one more attempt is expected to raise each of those."""


class Belief(Protocol):
    """q(θ | answers) for a batch of people. It never changes, so holding one is as good as a copy."""

    @property
    def offers(self) -> frozenset[str]:
        """The members of `Lessons` that this belief can give, and "draws" if it gives those."""

    @property
    def measure(self) -> str:
        """What `estimate` is of: "ability", or "expected score"."""

    @property
    def learns(self) -> bool:
        """Whether answering changes the people, so that items may repeat."""

    @property
    def places(self) -> Floats | None:
        """For each item, an average newcomer's score, and its slopes on standard normal axes."""

    def __len__(self) -> int: ...

    def forecast(self, items: Ints | None = None) -> Forecast:
        """For each person's own row of `items`, whose shape is (people, items), or for the whole bank."""

    def at(self, time: float) -> Self:
        """With the next answers coming at that time, in seconds."""

    def estimate(self) -> Estimate: ...

    def update(self, answers: Answers) -> Self:
        """The belief after one more answer from each person."""

    def anticipate(self, items: Ints) -> Self:
        """As narrow as one more answer from each person would make it, but where it is now."""

    def draws(self, count: int) -> Self:
        """Each person `count` times in a row, at fixed draws from their belief."""

    def imagine(self, rng: np.random.Generator) -> Imagined: ...

    def select(self, people: Ints) -> Self:
        """Some people of the batch, who may repeat."""

    def state(self) -> dict[str, Any]:
        """What was learned about the people, as JSON values."""

    def restore(self, state: dict[str, Any]) -> Self:
        """The belief of the same model that had this `state`."""
