"""What the encoders of all kinds of column share."""

from typing import Any, NamedTuple, Protocol, Self

from askwise.data.cells import Column
from askwise.numerics.matrix import Matrix


class Part(NamedTuple):
    """One group of features, with a row for each row of the columns."""

    column: str
    kind: str  # category, set, slope, curve, weekday or day
    matrix: Matrix


class Encoder(Protocol):
    @classmethod
    def learn(cls, column: Column, declared: bool) -> Self: ...

    @classmethod
    def from_state(cls, state: Any) -> Self: ...

    def state(self) -> dict[str, Any]: ...

    def widths(self) -> dict[str, int]:
        """By the kind of part. There is none for a column that tells nothing."""

    def encode(self, column: Column, training: bool) -> dict[str, Matrix]:
        """By the kind of part. In training, a value that occurs once is left out, and is not unseen."""


def typed[Value](value: object, kind: type[Value]) -> Value:
    """Check a value of a saved state."""
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")
    return value
