"""Tables with one row per person and one column per item."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from askwise.data.ids import Ids, Vocabulary
from askwise.data.long import plain_column, read_ids
from askwise.data.responses import Responses
from askwise.data.roles import USUAL, find_named, headed, key
from askwise.data.table import Table
from askwise.data.values import Coding, decide_task, not_a_number, parse
from askwise.errors import InputError, counted, quoted

_log = logging.getLogger(__name__)

# In order of preference. An empty header is what pandas and R write above row labels.
_ID_HEADERS = [
    USUAL["person"],
    {"id", "subject", "idnumber", "studentnumber"},
    {"username", "email", "emailaddress"},
    {"name", "fullname", "studentname"},
    {"", "unnamed0", "index", "rownames"},
]
_SUMMARIES = {
    "total",
    "totals",
    "sum",
    "mean",
    "average",
    "avg",
    "overallaverage",
    "classaverage",
    "grandtotal",
}
_NOT_ITEMS = _SUMMARIES.union(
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
)


def read_wide(table: Table, person: str | None, ignore: Sequence[str], coding: Coding) -> Responses:
    ignored = {find_named(table, name, "--ignore") for name in ignore}
    id_column = _id_column(table, person, ignored)
    others = [at for at in range(len(table.names)) if at != id_column and at not in ignored]
    _check_header(table)
    people = _people(table, id_column)

    # "Grade/9.00" and "Total (%)" are totals too.
    columns = np.array(
        [at for at in others if key(re.split(r"[/(]", table.names[at])[0]) not in _NOT_ITEMS], int
    )
    cells = [plain_column(table, at) for at in columns.tolist()]
    if len({column.dtype for column in cells}) > 1:
        cells = [column.cast(pl.String) for column in cells]
    stacked = pl.concat([column.alias("") for column in cells] or [pl.Series([""])[:0]])
    parsed, shape = parse(stacked, coding.missing), (len(columns), len(table.rows))
    numbers, text = parsed.numbers.reshape(shape), parsed.text.reshape(shape)
    is_item = np.count_nonzero(~np.isnan(numbers), axis=1) > 0
    if not is_item.any():
        raise table.error("no column holds responses. Write each as a number, or as true or false.")
    if (text := text & is_item[:, None]).any():
        row, column = np.argwhere(text.T)[0].tolist()
        raise _error(table, not_a_number(cells[column][row]), row, columns[column])

    columns, numbers = columns[is_item], numbers[is_item].T
    items = _items(table, columns.tolist())
    rows, places = np.nonzero(~np.isnan(numbers))
    response, task = decide_task(
        numbers[rows, places], coding, lambda message, k: _error(table, message, rows[k], columns[places[k]])
    )
    who = "the row number" if id_column is None else f"column {table.label(id_column)}"
    _log.info(f"{table.origin}: person = {who}, items = {quoted(items.vocabulary.names, 3)}")
    if left_out := sorted(set(others) - set(columns.tolist())):
        labels = quoted((table.names[at] or at + 1 for at in left_out), 20)
        _log.warning(
            f"{table.origin}: not taken as items, by their headers or for lack of responses: {labels}."
        )
    return Responses(people.take(rows), items.take(places), response, task, table.origin)


def _error(table: Table, message: str, row: int, column: int) -> InputError:
    return table.error(
        f"{message} If the column is not an item, add --ignore {table.label(column)}.", row, column
    )


def _id_column(table: Table, person: str | None, ignored: set[int]) -> int | None:
    if person is not None:
        return find_named(table, person, "--person")
    for headers in _ID_HEADERS:
        found = [
            at for at in headed(table, headers) if at not in ignored and (at == 0 or key(table.names[at]))
        ]
        if len(found) > 1:
            names = quoted(table.names[at] for at in found)
            raise table.error(f"the person could be any of {names}. Choose one with --person COLUMN.")
        if found:
            return found[0]
    return None


def _check_header(table: Table) -> None:
    numbers, text = parse(pl.Series(table.names, dtype=pl.String), [])
    steps = np.diff(numbers[1:])  # items may be numbered in order, after an id
    if (not text.any() and len(set(table.names[1:])) < len(steps) + 1) or (numbers < 0).any():
        raise table.error(
            "the first row looks like responses. Add a header, or name the items with --columns."
        )
    if all(headed(table, USUAL[role]) for role in ("person", "item", "response")):
        raise table.error("has a person, an item and a response in each row. Leave out --wide.")


def _people(table: Table, column: int | None) -> Ids:
    if column is None:
        return Ids(np.arange(len(table.rows), dtype=np.int32), Vocabulary.numbered(len(table.rows)))
    people = read_ids(table, column, "person")
    for row in sorted({0, 1, *range(len(table.rows) - 5, len(table.rows))} & set(range(len(table.rows)))):
        if key(name := people.vocabulary.names[people.codes[row]]) in _SUMMARIES:
            raise table.error(
                f"{name!r} is a row of totals or averages, not a person. Delete the row.", row, column
            )
    if repeats := len(table.rows) - len(people.vocabulary):
        _log.warning(
            f"{table.origin}: rows with the same id count as one person ({counted(repeats, 'repeat')})."
        )
    return people


def _items(table: Table, columns: list[int]) -> Ids:
    items = Ids.of(pl.Series([table.names[at] for at in columns]))
    if len(items.vocabulary) < len(columns):
        name = Counter(table.names[at] for at in columns).most_common(1)[0][0]
        raise table.error(f"several columns are called {name!r}. Give each item a header of its own.")
    return items
