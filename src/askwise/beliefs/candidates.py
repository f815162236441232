"""The items that a forecast is about."""

from functools import cached_property

import numpy as np

from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.sparse import paired_dots

ALWAYS = frozenset(
    {
        "expected",
        "familiarity",
        "variance",
        "information",
        "error_reduction",
        "fisher",
        "fisher_trace",
        "divergence",
        "draws",
    }
)
"""What the Gaussian and the grid belief offer for any response."""


class Candidates:
    """A row of items for each person, or with None the whole bank for everyone."""

    def __init__(self, chosen: Ints | None, people: int, familiarity: Floats, offers: frozenset[str]) -> None:
        self.offers = offers
        if chosen is not None and (
            chosen.shape[:-1] != (people,)
            or chosen.min(initial=0) < 0
            or chosen.max(initial=0) >= len(familiarity)
        ):
            raise IndexError("Expected one row of the bank's item numbers for each person.")
        self._chosen, self._people, self._familiarity = chosen, people, familiarity

    @cached_property
    def items(self) -> Ints:
        if self._chosen is not None:
            return self._chosen
        return np.tile(np.arange(len(self._familiarity), dtype=np.int32), (self._people, 1))

    @cached_property
    def pattern(self) -> tuple[Ints, Ints]:
        return np.arange(self._people + 1) * self.items.shape[1], self.items.astype(
            np.int32, copy=False
        ).ravel()

    @property
    def familiarity(self) -> Floats:
        return self.each(self._familiarity)

    def each(self, values: Floats) -> Floats:
        """From a value for each item of the bank."""
        return (
            np.broadcast_to(values, (self._people, len(values)))
            if self._chosen is None
            else values[self._chosen]
        )

    def dots(self, own: Floats, table: Floats) -> Floats:
        """Between a row of `own` for each person, and a row of `table` for each item."""
        return paired_dots(*self.pattern, own, table).reshape(self.items.shape)
