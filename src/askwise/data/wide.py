"""Tables with one row per person and one column per item."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

from askwise.data.ids import Ids, Vocabulary
from askwise.data.long import plain_column, read_ids
from askwise.data.responses import Responses
from askwise.data.roles import find_named, key
from askwise.data.table import Table
from askwise.data.values import Coding, decide_task, not_a_number, parse
from askwise.data.wide_columns import SUMMARIES, check_header, find_person, may_be_item, off_scale
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Floats

_log = logging.getLogger(__name__)


def read_wide(table: Table, person: str | None, ignore: Sequence[str], coding: Coding) -> Responses:
    check_header(table)
    ignored = {find_named(table, name, "--ignore") for name in ignore}
    id_column = find_person(table, ignored) if person is None else find_named(table, person, "--person")
    others = [at for at in range(len(table.names)) if at != id_column and at not in ignored]
    people = _people(table, id_column)
    columns, numbers = _cells(table, [at for at in others if may_be_item(table.names[at])], coding)
    items = _items(table, columns)
    rows, places = np.nonzero(~np.isnan(numbers.T))
    response, task = decide_task(
        numbers[places, rows], coding, lambda message, k: _error(table, message, rows[k], columns[places[k]])
    )

    who = "the row number" if id_column is None else f"column {table.label(id_column)}"
    _log.info(f"{table.origin}: person = {who}, items = {quoted(items.vocabulary.names, 3)}")
    if left_out := [table.names[at] or at + 1 for at in sorted(set(others) - set(columns))]:
        _log.warning(
            f"{table.origin}: not items, by header or for lack of responses: {quoted(left_out, 20)}."
        )
    if repeats := len(table.rows) - len(people.vocabulary):
        _log.warning(f"{table.origin}: rows with one id are one person ({counted(repeats, 'repeat')}).")
    return Responses(people.take(rows), items.take(places), response, task, table.origin)


def _cells(table: Table, columns: list[int], coding: Coding) -> tuple[list[int], Floats]:
    """The columns that hold responses, and those responses with the shape (columns, rows)."""
    cells = [plain_column(table, at) for at in columns]
    if len({column.dtype for column in cells}) > 1:
        cells = [column.cast(pl.String) for column in cells]
    parsed = parse(pl.concat(cells or [pl.Series(dtype=pl.String)], rechunk=True), coding.missing)
    numbers, text = parsed.numbers.reshape(-1, len(table.rows)), parsed.text.reshape(-1, len(table.rows))
    kept = np.flatnonzero(~np.isnan(numbers).all(axis=1))
    if not len(kept):
        raise table.error("no column holds responses. Write each as a number, or as true or false.")
    if text[kept].any():
        row, place = np.argwhere(text[kept].T)[0].tolist()
        raise _error(table, not_a_number(cells[kept[place]][row]), row, columns[kept[place]])
    columns, numbers = [columns[place] for place in kept], numbers[kept]
    if coding.task != "numeric" and (odd := off_scale(numbers)) is not None:
        raise table.error(
            "is on another scale than the rest, as an id or a total would be. "
            "Name it with --person or --ignore, or add --task numeric if it is an item.",
            column=columns[odd],
        )
    return columns, numbers


def _error(table: Table, message: str, row: int, column: int) -> InputError:
    return table.error(
        f"{message} If the column is no item, add --ignore {table.label(column)}.", row, column
    )


def _people(table: Table, column: int | None) -> Ids:
    count = len(table.rows)
    if column is None:
        return Ids(np.arange(count, dtype=np.int32), Vocabulary.numbered(count))
    people = read_ids(table, column, "person")
    for row in [*range(min(2, count)), *range(max(count - 5, 0), count)]:  # where summaries stand
        if key(name := people.vocabulary.names[people.codes[row]]) in SUMMARIES:
            raise table.error(f"{name!r} is a row of totals or averages. Delete the row.", row, column)
    return people


def _items(table: Table, columns: list[int]) -> Ids:
    items = Ids.of(pl.Series([table.names[at] for at in columns]))
    if len(items.vocabulary) < len(columns):
        name = items.vocabulary.names[np.bincount(items.codes).argmax()]
        raise table.error(f"several columns are called {name!r}. Give each item a header of its own.")
    return items
