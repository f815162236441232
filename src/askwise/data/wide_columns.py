"""Which columns of a wide table are the person, the items, and neither."""

import re

import numpy as np
import polars as pl

from askwise.data.roles import REQUIRED, USUAL, headed, key
from askwise.data.table import Table
from askwise.data.values import parse
from askwise.errors import quoted
from askwise.numerics.arrays import Floats

# In order of preference. An empty header is what pandas and R write above row labels.
_ID_HEADERS = [
    USUAL["person"],
    {"id", "pid", "sid", "subject", "idnumber", "studentnumber"},
    {"username", "email", "emailaddress"},
    {"name", "fullname", "studentname"},
    {"", "unnamed0", "indexlevel0", "index", "rownames"},
]
_ENDS_IN_ID = r"[\W_](?i:id)$|[a-z]I[dD]$"
SUMMARIES = {
    "total",
    "totals",
    "grandtotal",
    "sum",
    "mean",
    "average",
    "avg",
    "overallaverage",
    "classaverage",
    "median",
    "totalcorrect",
    "pointspossible",
    "answerkey",
}
_NOT_ITEMS = SUMMARIES.union(
    *_ID_HEADERS,
    {
        "score",
        "totalscore",
        "grade",
        "mark",
        "percent",
        "percentage",
        "rank",
        "timestamp",
        "time",
        "duration",
    },
    {"age", "gender", "sex", "education", "class", "group", "school", "year", "date", "country"},
    {"section", "period", "attempt", "attempts", "passed", "late", "status"},
)


def check_header(table: Table) -> None:
    numbers, text = parse(pl.Series(table.names, dtype=pl.String), [])
    # Items may have numbers for names, but not the same one twice, nor negative ones.
    if not text[1:].any() and (len(set(table.names)) < len(table.names) or (numbers < 0).any()):
        raise table.error("the first row looks like responses. Add a header, or --columns to name the items.")
    if all(headed(table, USUAL[role]) for role in REQUIRED):
        raise table.error("has a person, an item and a response in each row. Leave out --wide.")


def find_person(table: Table, ignored: set[int]) -> int | None:
    unnamed = {at for at, name in enumerate(table.names) if at and not key(name)}
    for headers in _ID_HEADERS:
        found = [at for at in headed(table, headers) if at not in ignored and at not in unnamed]
        if len(found) > 1:
            names = quoted(table.names[at] for at in found)
            raise table.error(f"the person could be any of {names}. Choose one with --person COLUMN.")
        # Row labels that start again, as in joined frames, are not ids.
        if found and (headers is not _ID_HEADERS[-1] or table.column(found[0]).is_unique().all()):
            return found[0]
    return 0 if 0 not in ignored and re.search(_ENDS_IN_ID, table.names[0]) else None


def may_be_item(name: str) -> bool:
    stem = re.split(r"(?<=\w)\s*[/(]", name)[0]  # "Grade/9.00" and "Total (%)" are totals too
    return key(stem) not in _NOT_ITEMS if key(stem) else bool(name)


def looks_like_id(values: Floats, is_off_scale: bool) -> bool:
    counts_up = (np.diff(values) == 1).all()
    return len(values) >= 8 and bool(
        counts_up or (is_off_scale and len(np.unique(values.round())) == len(values))
    )


def off_scale(numbers: Floats) -> int | None:
    """An item, of shape (items, people), most of whose values lie far outside the usual item's range."""
    counts = np.count_nonzero(~np.isnan(numbers), axis=1)
    if np.count_nonzero(full := counts >= 5) < 3:
        return None
    low, high = (np.median(extreme.reduce(numbers, axis=1)[full]) for extreme in (np.fmin, np.fmax))
    far = np.count_nonzero((numbers < 2 * low - high) | (numbers > 2 * high - low), axis=1)
    odd = full & (2 * far > counts)
    return int(odd.argmax()) if high > low and odd.any() else None
