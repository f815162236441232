"""From cells to responses, and from responses to a task."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Literal, NamedTuple, get_args

import numpy as np
import polars as pl

from askwise.data.ids import factorize
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Bools, Floats, Ints

Task = Literal["binary", "numeric", "ordinal"]
Blame = Callable[[str, int], InputError]
"""Makes the error for a message about the response at some position."""

_MARKS = dict.fromkeys(["true", "yes", "y", "correct", "right", "pass"], 1.0)
_MARKS |= dict.fromkeys(["false", "no", "n", "incorrect", "wrong", "fail"], 0.0)
NOTHING = ["", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"]
_CODES = [-9999, -999, -99, -9, 99, 999, 9999]  # what surveys write for "no answer"
LARGEST = 1e100  # whose square is still a float
_STRAY_SHARE = 0.2
MOST_LEVELS = 50  # of an ordinal scale


class Coding(NamedTuple):
    """What the user said about the responses."""

    task: Task | None
    missing: Sequence[str]
    positive_from: float | None

    def for_more(self) -> Coding:
        """How to read more responses like these. A few ordinal ones need not show every level."""
        return self._replace(task="binary" if self.task == "binary" else "numeric")

    def checked(self) -> Coding:
        if self.task not in (None, *get_args(Task)):
            raise InputError(f"The task must be binary, numeric or ordinal, not {self.task!r}.")
        if self.positive_from is None:
            return self
        if not isinstance(self.positive_from, Real) or not np.isfinite(self.positive_from):
            raise InputError(f"--positive-from must be a number, not {self.positive_from!r}.")
        if self.task not in (None, "binary"):
            raise InputError(f"--positive-from makes responses binary, so leave out --task {self.task}.")
        return self._replace(positive_from=float(self.positive_from))


class Cells(NamedTuple):
    numbers: Floats  # NaN where there is none
    text: Bools  # where the cell is neither a number nor a way to say "no answer"


def parse(column: pl.Series, missing: Sequence[str]) -> Cells:
    absent = as_numbers(pl.Series(missing, dtype=pl.String))
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        plain = column.dtype.is_float() or column.dtype in (pl.Int8, pl.Int32, pl.Int64)  # these need no copy
        numbers = (column if plain else column.cast(pl.Float64)).to_numpy().astype(float)
        numbers[np.isin(numbers, absent)] = np.nan
        return Cells(numbers, (numbers > LARGEST) | (numbers < -LARGEST))
    codes, distinct = factorize(column)
    words = distinct.extend_constant("", 1).str.strip_chars().str.to_lowercase()  # the last is for code −1
    values = as_numbers(words)
    nothing = words.is_in([*NOTHING, *map(str.lower, missing)]).to_numpy() | np.isin(values, absent)
    values = np.where(nothing, np.nan, values)
    marks = np.where(nothing, np.nan, words.replace_strict(_MARKS, default=np.nan).to_numpy())
    # Among ratings, a "no" is stray text and not a 0.
    if np.count_nonzero((marks >= 0)[codes]) >= np.count_nonzero((values > 1)[codes]):
        values = np.where(marks >= 0, marks, values)
    return Cells(values[codes], (~nothing & ~(abs(values) <= LARGEST))[codes])


def as_numbers(words: pl.Series) -> Floats:
    """NaN for a word that is no number."""
    if has_decimal_commas(words):
        words = words.str.replace(",", ".", literal=True)
    return words.cast(pl.Float64, strict=False).to_numpy()


def has_decimal_commas(words: pl.Series) -> bool:
    """A comma is a decimal mark where no number has a point, and some number cannot be 1,234 for 1234."""
    commas = words.filter(words.str.contains(r"^[+-]?\d+,\d+(e[+-]?\d+)?$"))
    return (
        not commas.str.contains(r"^[+-]?[1-9]\d{0,2},\d{3}$").all()
        and not words.str.contains(r"\d\.\d").any()
    )


def typed_response(word: str) -> float:
    if np.isnan(number := parse(pl.Series([word]), []).numbers[0]):
        raise InputError(f"{quoted([word])} is not a response. Type a number.")
    return float(number)


def not_a_number(cell: object) -> str:
    return (
        f"{quoted([cell])} is not a response. Write a plain number such as 1 or 4.5, or true or false; "
        "if it means no answer, name it with --missing."
    )


def decide_task(numbers: Floats, coding: Coding, blame: Blame) -> tuple[Floats, Task, float | None]:
    """The responses, as 0 and 1 when they are binary; their task; and where other numbers were cut in two."""
    task, _, cut = coding
    if task == "numeric":
        return numbers, task, None
    if task != "ordinal" and cut is None and ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all():
        return numbers, "binary", None  # the usual case, with no sort
    levels, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)

    def refuse(strays: Floats, among: str, otherwise: str = "--task numeric") -> InputError:
        places = np.flatnonzero(np.isin(numbers, strays))
        return blame(
            f"found {quoted(f'{value:g}' for value in strays)} among {among} "
            f"({counted(len(places), 'cell')}, from here on). Delete any row of totals or averages; "
            f"name a code that means no answer with --missing; or, for real scores, add {otherwise}.",
            places[0],
        )

    if len(codes := _missing_codes(levels)):
        raise refuse(codes, "much smaller responses")
    if task == "ordinal":
        odd = ~np.isin(levels, (0, 1))
        if (~odd).sum() == 2 and odd.any() and _look_like_codes(levels[odd]):
            raise refuse(levels[odd], "right/wrong answers")
        if len(levels) == 1 or len(levels) > MOST_LEVELS:
            raise blame(
                f"--task ordinal needs 2 to {MOST_LEVELS} distinct responses, and from here on there are "
                f"{len(levels):,}. Use --task numeric.",
                int(np.isnan(numbers).argmin()),
            )
        return numbers, task, None
    if cut is None:
        wrong = -1 if counts[levels == -1].sum() > 4 * counts[levels == 0].sum() else 0
        if (odd := ~np.isin(levels, (wrong, 1))).any():
            if task is None and not _are_strays(levels, counts, odd):
                return numbers, "numeric", None
            if task is None or len(levels) != 2:
                raise refuse(
                    levels[odd], "right/wrong answers", "--positive-from" if task else "--task numeric"
                )
            cut = float(levels[1])  # coded as 1 and 2, or as 0 and 100
    return np.where(np.isnan(numbers), np.nan, numbers >= (1 if cut is None else cut)), "binary", cut


def _missing_codes(levels: Floats) -> Floats:
    """Usual codes that lie far outside a scale of three points or more."""
    scale = levels[~np.isin(levels, _CODES)]
    if len(scale) < 3:
        return levels[:0]
    return levels[np.abs(levels - (scale[0] + scale[-1]) / 2) > 2 * np.ptp(scale)]


def _are_strays(levels: Floats, counts: Ints, odd: Bools) -> bool:
    """Whether the odd values among right and wrong are rare, or look like codes."""
    if (~odd).sum() < 2:
        return False
    return bool(counts[odd].sum() <= _STRAY_SHARE * counts.sum()) or _look_like_codes(levels[odd])


def _look_like_codes(odd: Floats) -> bool:
    return len(odd) <= 3 and bool(abs(odd).min() >= 7)
