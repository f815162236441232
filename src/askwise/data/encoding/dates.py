"""Dates: the time as a number, the day of the week, and the day itself."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from askwise.data.cells import Column, Words
from askwise.data.encoding.labels import Labels
from askwise.data.encoding.numbers import Scale
from askwise.data.encoding.times import STYLES, find_style, read_times
from askwise.numerics.arrays import Floats
from askwise.numerics.matrix import Matrix

_DAY = 86_400_000  # milliseconds


@dataclass(frozen=True)
class Date:
    style: str
    scale: Scale
    days: Labels

    @classmethod
    def learn(cls, column: Column, declared: bool) -> Self:
        times = read_times(column, style := find_style(column))
        days = Words.of(_days(times))
        return cls(style, Scale.learn(times), Labels.learn(days.texts, days.counts(), cased=False))

    @classmethod
    def from_state(cls, state: Any) -> Self:
        if state["style"] not in STYLES:
            raise ValueError("unknown style of dates")
        return cls(state["style"], Scale.from_state(state), Labels.from_state(state))

    def state(self) -> dict[str, Any]:
        return {"style": self.style} | self.scale.state() | self.days.state()

    def widths(self) -> dict[str, int]:
        widths = self.scale.widths()
        return widths and widths | {"weekday": 7, "day": self.days.width}

    def encode(self, column: Column, training: bool) -> dict[str, Matrix]:
        times = read_times(column, self.style)
        days = _days(times)
        weekdays = ((days + 3) % 7).fill_null(-1).to_numpy()  # from Monday; 1970 began on a Thursday
        return self.scale.encode(times) | {
            "weekday": Matrix.one_hot(weekdays, 7),
            "day": self.days.one_hot(Words.of(days), training),
        }


def _days(times: Floats) -> pl.Series:
    """Whole days since 1970."""
    return pl.Series(np.floor(times / _DAY), nan_to_null=True).cast(pl.Int32)
