"""Numbers: a straight line, and a curve for what departs from it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from askwise.data.cells import Column
from askwise.data.encoding.contract import typed
from askwise.data.values import LARGEST, as_numbers, has_decimal_commas
from askwise.numerics.arrays import Floats
from askwise.numerics.matrix import Matrix

QUANTILES = 12
MOST_LEVELS = 24  # so few values each get a knot


@dataclass(frozen=True, eq=False)
class Scale:
    """The mean and the deviation are shares of the range, so that no unit can overflow them."""

    knots: Floats  # rising, from the least value in training to the greatest
    mean: float
    deviation: float
    gaps: bool  # whether training had missing cells

    @classmethod
    def learn(cls, numbers: Floats) -> Self:
        values = numbers[~np.isnan(numbers)]
        knots, gaps = np.unique(values), len(values) < len(numbers)
        if len(knots) < 2:
            return cls(knots, 0.0, 1.0, gaps)
        if len(knots) > MOST_LEVELS:
            spread = _quantiles(values)  # too few where one value, such as 0, fills most rows
            knots = spread if len(spread) > QUANTILES // 3 else _quantiles(knots)
        shares = _shares(values, knots)
        return cls(knots, float(shares.mean()), float(shares.std()), gaps)

    @classmethod
    def from_state(cls, state: Any) -> Self:
        knots = np.array([_checked(knot, -LARGEST, LARGEST) for knot in typed(state["knots"], list)])
        if (np.diff(knots) <= 0).any():
            raise ValueError("knots do not rise")
        mean, deviation = _checked(state["mean"], 0, 1), _checked(state["deviation"], 1e-9, 1)
        return cls(knots, mean, deviation, typed(state["gaps"], bool))

    def state(self) -> dict[str, Any]:
        return {
            "knots": self.knots.tolist(),
            "mean": self.mean,
            "deviation": self.deviation,
            "gaps": self.gaps,
        }

    def widths(self) -> dict[str, int]:
        count = len(self.knots)
        slope = {"slope": 1} if count > 1 else {}
        return slope | ({"curve": count + 1} if count > 2 or (count and self.gaps) else {})

    def encode(self, numbers: Floats) -> dict[str, Matrix]:
        clipped = np.clip(numbers, self.knots[0], self.knots[-1])
        return {kind: (self._slope if kind == "slope" else self._curve)(clipped) for kind in self.widths()}

    def _slope(self, numbers: Floats) -> Matrix:
        filled = ~np.isnan(numbers)
        values = (_shares(numbers[filled], self.knots) - self.mean) / self.deviation
        return Matrix.of(filled.astype(np.int64), np.zeros(len(values), np.int32), values, 1)

    def _curve(self, numbers: Floats) -> Matrix:
        """Each number is shared between the knots on either side. Missing lies on one more, past the last."""
        count, filled = len(self.knots), ~np.isnan(numbers)
        left = np.where(filled, np.searchsorted(self.knots, numbers, "right") - 1, count)
        at = np.minimum(left, count - 1)
        onward = np.where(filled, (numbers - self.knots[at]) / np.append(np.diff(self.knots), 1)[at], 0)
        values, index = np.column_stack([1 - onward, onward]), np.column_stack([left, left + 1])
        kept = values > 0
        return Matrix.of(kept.sum(axis=1), index[kept], values[kept], count + 1)


@dataclass(frozen=True)
class Number:
    scale: Scale
    decimal_commas: bool  # a few new rows could not show this

    @classmethod
    def learn(cls, column: Column, declared: bool) -> Self:
        commas = not column.cells.dtype.is_numeric() and has_decimal_commas(column.words.texts)
        return cls(Scale.learn(read_numbers(column, commas)), commas)

    @classmethod
    def from_state(cls, state: Any) -> Self:
        return cls(Scale.from_state(state), typed(state["decimal_commas"], bool))

    def state(self) -> dict[str, Any]:
        return self.scale.state() | {"decimal_commas": self.decimal_commas}

    def widths(self) -> dict[str, int]:
        return self.scale.widths()

    def encode(self, column: Column, training: bool) -> dict[str, Matrix]:
        return self.scale.encode(read_numbers(column, self.decimal_commas))


def read_numbers(column: Column, decimal_commas: bool = False) -> Floats:
    """NaN where the cell is missing."""
    if (cells := column.cells).dtype.is_numeric():
        # Through text, a short float's 0.1 is the 0.1 of a file.
        numbers = (cells.cast(pl.String) if cells.dtype == pl.Float32 else cells).cast(pl.Float64).to_numpy()
    else:
        codes, texts = column.words
        numbers = as_numbers(texts.str.replace(",", ".", literal=True) if decimal_commas else texts)
        strays = np.isnan(numbers) & column.words.filled()
        column.refuse(strays[codes], "is not a plain number. Write one such as 1234 or 4.5")
        numbers = numbers[codes]
    column.refuse(abs(numbers) > LARGEST, "is infinite, or too large. Write a smaller number")
    return numbers


def _quantiles(values: Floats) -> Floats:
    """Values that occur, so that the same rows lie on knots in any unit."""
    return np.unique(np.quantile(values, np.linspace(0, 1, QUANTILES), method="nearest"))


def _shares(values: Floats, knots: Floats) -> Floats:
    return (values - knots[0]) / (knots[-1] - knots[0])


def _checked(value: Any, least: float, most: float) -> float:
    if not least <= value <= most:
        raise ValueError("a number is out of range")
    return float(value)
