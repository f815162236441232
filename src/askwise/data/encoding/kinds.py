"""Which kind of column some cells make."""

import polars as pl

from askwise.data.cells import Column
from askwise.data.encoding.times import look_like_dates
from askwise.data.roles import USUAL, key

# Thousands separators count, so that they are refused by name and do not turn amounts into labels.
_NUMBER = r"(?i)^[+-]?(?:(?:\d+[.,]?\d*|\.\d+)(?:e[+-]?\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?|inf|infinity)$"
_MOST = 0.75  # when this share of the cells are numbers, or dates, the rest are mistakes


def infer_kind(column: Column, time: str | None) -> str:
    """`time` is the header that has the time role."""
    dtype = column.cells.dtype
    numeric = "date" if column.name == time or key(column.name) in USUAL["time"] else "number"
    if dtype.is_numeric():
        return numeric
    if isinstance(dtype, pl.Date | pl.Datetime):
        return "date"
    if column.holds_lists or column.words.texts.str.contains("|", literal=True).any():
        return "set"
    texts, counts = column.words.texts, column.words.counts()
    enough = _MOST * counts[column.words.filled()].sum()
    if counts[texts.str.contains(_NUMBER).to_numpy()].sum() >= enough:
        return "category" if texts.str.contains(r"^0\d+$").any() else numeric
    return "date" if counts[look_like_dates(texts)].sum() >= enough else "category"
