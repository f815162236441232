"""Tables with one row per person and one column per item."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from askwise.data.ids import Ids, Vocabulary
from askwise.data.long import read_weights
from askwise.data.responses import Responses
from askwise.data.roles import find_named, key
from askwise.data.table import Table, plain_column, read_ids
from askwise.data.values import Coding, decide_task, not_a_number, parse
from askwise.data.wide_columns import (
    SUMMARIES,
    check_header,
    find_person,
    looks_like_id,
    may_be_item,
    off_scale,
)
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Floats, Ints

_log = logging.getLogger(__name__)
_MOST_CELLS = 100_000_000


def read_wide(
    table: Table, named: Mapping[str, str], ignore: Sequence[str], blanks: bool, coding: Coding
) -> Responses:
    check_header(table)
    ignored = {find_named(table, name, "--ignore") for name in ignore}
    person, copies = named.get("person"), None
    if "weight" in named:
        ignored.add(at := find_named(table, named["weight"], "--weight"))
        copies = _copies(table, at)
    id_column = find_person(table, ignored) if person is None else find_named(table, person, "--person")
    others = [at for at in range(len(table.names)) if at != id_column and at not in ignored]
    people = _people(table, id_column)
    columns, numbers = _cells(table, [at for at in others if may_be_item(table.names[at])], blanks, coding)
    items = _items(table, columns)
    source = np.arange(len(table.rows)) if copies is None else np.repeat(np.arange(len(copies)), copies)
    persons, places = np.nonzero((~np.isnan(numbers.T) | blanks)[source])
    rows = source[persons]
    coded = decide_task(
        numbers[places, rows], coding, lambda message, k: _error(table, message, rows[k], columns[places[k]])
    )

    who = (
        "the row number (--person names a column)"
        if id_column is None
        else f"column {table.label(id_column)}"
    )
    names = items.vocabulary.names  # columns that are no items tend to stand at either end
    shown = quoted(names, 16) if len(names) <= 16 else f"{quoted(names[:4])} ... {quoted(names[-4:])}"
    _log.info(f"{table.origin}: person = {who}, {counted(len(names), 'item')} = {shown}")
    if left_out := [table.names[at] or at + 1 for at in sorted(set(others) - set(columns))]:
        _log.warning(
            f"{table.origin}: left out {quoted(left_out, 20)}. "
            "An item needs numbers or true/false, and a header unlike a total's or a demographic's."
        )
    if repeats := len(table.rows) - len(people.vocabulary):
        _log.warning(f"{table.origin}: rows with one id are one person ({counted(repeats, 'repeat')}).")
    roles = {} if id_column is None else {"person": table.names[id_column]}
    if copies is not None:
        people, roles = Ids(np.arange(len(source), dtype=np.int32), Vocabulary.numbered(len(source))), {}
    empty = [at for at in sorted(set(others) - set(columns)) if may_be_item(table.names[at])]
    unanswered = [table.names[at] for at in empty if not parse(table.column(at), coding.missing).text.any()]
    return Responses(
        people.take(persons), items.take(places), *coded, table.origin, roles, unanswered=unanswered
    )


def _copies(table: Table, column: int) -> Ints:
    """Published data often lists each pattern of answers once, with its frequency."""
    copies = read_weights(table, column)
    if (copies % 1).any() or copies.sum() * len(table.names) > _MOST_CELLS:
        raise table.error(
            f"must count the people in each row: whole numbers, for up to {_MOST_CELLS:,} cells in all.",
            column=column,
        )
    return copies.astype(int)


def _cells(table: Table, columns: list[int], blanks: bool, coding: Coding) -> tuple[list[int], Floats]:
    """The columns that hold responses, and those responses with the shape (columns, rows)."""
    cells = [plain_column(table, at) for at in columns]
    if len({column.dtype for column in cells}) > 1:
        cells = [column.cast(pl.String) for column in cells]
    parsed = parse(pl.concat(cells or [pl.Series(dtype=pl.String)], rechunk=True), coding.missing)
    numbers, text = parsed.numbers.reshape(-1, len(table.rows)), parsed.text.reshape(-1, len(table.rows))
    kept = np.flatnonzero(~np.isnan(numbers).all(axis=1) | (blanks & ~text.any(axis=1)))
    if not len(kept):
        raise table.error("no column holds responses. Write each as a number, or as true or false.")
    if text[kept].any():
        row, place = np.argwhere(text[kept].T)[0].tolist()
        raise _error(table, not_a_number(cells[kept[place]][row]), row, columns[kept[place]])
    columns, numbers = [columns[place] for place in kept], numbers[kept]
    odd = off_scale(numbers)
    for place in (place for place in (0, odd) if place is not None):
        if looks_like_id(numbers[place], place == odd):
            raise table.error(
                "looks like an id or a total. Name it with --person or --ignore.", column=columns[place]
            )
    if odd is not None and coding.task != "numeric":
        raise table.error(
            "is on another scale than the rest, as a total would be. "
            "Name it with --ignore, or add --task numeric if it is an item.",
            column=columns[odd],
        )
    return columns, numbers


def _error(table: Table, message: str, row: int, column: int) -> InputError:
    return table.error(
        f"{message} If the column is no item, add --ignore {table.label(column)}.", row, column
    )


def _people(table: Table, column: int | None) -> Ids:
    count = len(table.rows)
    for at in sorted({0, column or 0}):
        labels = table.column(at)
        for row in [*range(min(2, count)), *range(max(count - 5, 0), count)]:  # where summaries stand
            if key(label := str(labels[row])) in SUMMARIES:
                raise table.error(
                    f"{label!r} is a row of totals or the like, not a person. Delete it.", row, at
                )
    if column is None:
        return Ids(np.arange(count, dtype=np.int32), Vocabulary.numbered(count))
    people = read_ids(table, column, "person")
    if len(people.vocabulary) <= 2 and count >= 10:
        raise table.error("has too few values to be the person. Use --person or --ignore.", column=column)
    return people


def _items(table: Table, columns: list[int]) -> Ids:
    items = Ids.of(pl.Series([table.names[at] for at in columns]))
    if len(items.vocabulary) < len(columns):
        name = items.vocabulary.names[np.bincount(items.codes).argmax()]
        raise table.error(f"several columns are called {name!r}. Give each item a header of its own.")
    return items
