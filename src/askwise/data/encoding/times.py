"""From the ways in which people write dates to milliseconds since 1970, in UTC."""

import numpy as np
import polars as pl

from askwise.data.cells import Column
from askwise.data.encoding.numbers import read_numbers
from askwise.data.values import as_numbers
from askwise.errors import quoted
from askwise.numerics.arrays import Bools, Floats

UNITS = {"seconds": 1e3, "milliseconds": 1.0, "microseconds": 1e-3, "nanoseconds": 1e-6}
ORDERS = {"day first": ("%d", "%m"), "month first": ("%m", "%d")}
STYLES = ("plain", *ORDERS, *UNITS)  # plain dates can be read in one way only

# A format is tried only on cells of its shape, since %Y would take the 21 of 21-02-01 for a year.
_DAYS = {
    r"\d{4}-\d\d?-\d\d?": "%Y-%m-%d",
    r"\d{4}/\d\d?/\d\d?": "%Y/%m/%d",
    r"\d{4}\.\d\d?\.\d\d?": "%Y.%m.%d",
    r"\d\d?-[a-z]{3,9}-\d{4}": "%d-%B-%Y",
    r"\d\d?-[a-z]{3,9}-\d\d": "%d-%B-%y",
    r"\d\d? [a-z]{3,9} \d{4}": "%d %B %Y",
    r"[a-z]{3,9} \d\d?, \d{4}": "%B %d, %Y",
    r"[a-z]{3,9} \d\d? \d{4}": "%B %d %Y",
    r"\d\d?/\d\d?/\d{4}": "{}/{}/%Y",
    r"\d\d?/\d\d?/\d\d": "{}/{}/%y",
    r"\d\d?-\d\d?-\d{4}": "{}-{}-%Y",
    r"\d\d?\.\d\d?\.\d{4}": "{}.{}.%Y",
}
_COMPACT = r"(?:19|20)\d\d[01]\d[0-3]\d"  # only in a column that is known to hold dates
_STAMP = _COMPACT + r"[0-2]\d[0-5]\d[0-5]\d"
_CLOCKS = ["", " %H:%M:%S%.f", " %H:%M:%S%.f%#z", " %H:%M", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p"]
_FIRST, _LAST = -62_135_596_800e3, 253_402_300_800e3  # the years 1 and 10,000
_UNREAD = "is not a date like the others. Write an ISO date such as 2021-02-01"


def look_like_dates(texts: pl.Series, shape: str = "|".join(_DAYS)) -> Bools:
    return texts.str.contains(rf"(?i)^(?:{shape})(?:$|,?[ T]\s*\d\d?:)").to_numpy()


def find_style(column: Column) -> str:
    """How the whole column is written."""
    if _is_typed(column):
        return "plain"
    if column.cells.dtype.is_numeric():
        numbers = read_numbers(column)
    else:
        numbers = as_numbers(column.words.texts)[column.words.codes]
        if 2 * np.count_nonzero(~np.isnan(numbers)) <= column.words.filled()[column.words.codes].sum():
            return _find_order(column)
    largest = np.nanmax(abs(numbers), initial=0)
    shape = _COMPACT if largest < 1e8 else _STAMP if 1.9e13 < largest < 2.1e13 else None
    if shape and look_like_dates(column.words.texts, shape)[column.words.filled()].all():
        return "plain"
    # 10¹¹ seconds reach the year 5138, and as many milliseconds only 1973.
    return next((unit for unit, size in UNITS.items() if largest * size < 1e14), "nanoseconds")


def read_times(column: Column, style: str) -> Floats:
    """NaN where the cell is missing."""
    if _is_typed(column):
        times = column.cells.dt.epoch("ms").cast(pl.Float64).to_numpy()
    elif style in UNITS and column.cells.dtype.is_numeric():
        times = np.round(read_numbers(column) * UNITS[style])
    else:
        codes, texts = column.words
        times = _parse(texts, style if style in ORDERS else _find_order(column))
        if style in UNITS:
            numbers = as_numbers(texts).clip(-1e30, 1e30)
            times = np.where(np.isnan(numbers), times, np.round(numbers * UNITS[style]))
        column.refuse((np.isnan(times) & column.words.filled())[codes], _UNREAD)
        times = times[codes]
    column.refuse((times < _FIRST) | (times >= _LAST), _UNREAD)
    return times


def _is_typed(column: Column) -> bool:
    return isinstance(column.cells.dtype, pl.Date | pl.Datetime)


def _find_order(column: Column) -> str:
    words = column.words
    doubtful = look_like_dates(words.texts, "|".join(shape for shape, day in _DAYS.items() if "{}" in day))
    texts, counts = words.texts.filter(doubtful), words.counts()[doubtful]
    by_day, by_month = (_parse(texts, order) for order in ORDERS)
    if lead := counts[np.isnan(by_month)].sum() - counts[np.isnan(by_day)].sum():
        return "day first" if lead > 0 else "month first"
    if np.array_equal(by_day, by_month, equal_nan=True):
        return "plain"
    if texts.str.contains(r"^\d+\.").all():  # where dates have dots, the day comes first
        return "day first"
    first = int(np.flatnonzero(doubtful)[(by_day != by_month).argmax()])
    raise column.error(
        f"cannot tell whether the day or the month comes first in {quoted([words.texts[first]])}, "
        "as no date in the column has a day above 12. Write ISO dates, such as 2021-02-01.",
        int((words.codes == first).argmax()),
    )


def _parse(texts: pl.Series, order: str) -> Floats:
    """NaN for what is no date."""
    times, left = np.full(len(texts), np.nan), np.arange(len(texts))
    for shape, day in (_DAYS | {_COMPACT: "%Y%m%d", _STAMP: "%Y%m%d%H%M%S"}).items():
        fitting = look_like_dates(texts.gather(left), shape)
        rows, left = left[fitting], left[~fitting]
        cells = texts.gather(rows).str.replace(r"(\d),?[ Tt]\s*(\d\d?:)", "$1 $2")
        cells = cells.str.replace(" ?(UTC|GMT)$", "")
        for clock in _CLOCKS:
            if not len(rows):
                break
            form = day.format(*ORDERS.get(order, ORDERS["day first"])) + clock
            parsed = cells.str.to_datetime(form, time_unit="ms", time_zone="UTC", strict=False, cache=False)
            times[rows] = parsed.dt.epoch("ms").cast(pl.Float64).to_numpy()
            rows, cells = rows[parsed.is_null().to_numpy()], cells.filter(parsed.is_null())
    return times
