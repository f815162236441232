"""Tables with one row per answer."""

import logging
from collections.abc import Mapping

import numpy as np
import polars as pl

from askwise.data.ids import Ids
from askwise.data.responses import Responses
from askwise.data.roles import REQUIRED, USUAL, find_roles, key
from askwise.data.table import Table
from askwise.data.values import Coding, decide_task, not_a_number, parse
from askwise.errors import counted

_log = logging.getLogger(__name__)


def read_long(table: Table, named: Mapping[str, str], coding: Coding | None) -> Responses:
    """With no `coding`, only who and what are read."""
    roles = find_roles(table, named, list(USUAL) if coding else ["person", "item"])
    person, item = (read_ids(table, roles[role], role) for role in ("person", "item"))
    names = {role: table.names[at] for role, at in roles.items()}
    _refuse_headers(table, person, item, names)
    _log.info(f"{table.origin}: " + ", ".join(f"{role} = {name!r}" for role, name in names.items()))
    if coding is None:
        return Responses(person, item, np.full(len(table.rows), np.nan), "numeric", None, table.origin, names)

    at = roles["response"]
    numbers, text = parse(column := plain_column(table, at), coding.missing)
    if text.any():
        raise table.error(not_a_number(column[int(text.argmax())]), int(text.argmax()), at)
    coded = decide_task(numbers, coding, lambda message, row: table.error(message, row, at))
    if lacking := int(np.isnan(coded[0]).sum()):
        _log.info(f"{table.origin}: no response in {counted(lacking, 'row')}.")
    extras = {role: table.column(at) for role, at in roles.items() if role not in REQUIRED}
    return Responses(person, item, *coded, table.origin, names, extras)


def _refuse_headers(table: Table, person: Ids, item: Ids, names: Mapping[str, str]) -> None:
    """Joined files, or --columns, can leave a header among the rows, where "correct" would be an answer."""
    (code,) = item.vocabulary.find([names["item"]])
    for row in [0, *([int((item.codes == code).argmax())] if code >= 0 else [])][: len(table.rows)]:
        cells = {
            role: ids.vocabulary.names[ids.codes[row]] for role, ids in (("person", person), ("item", item))
        }
        if all(key(cell) in {key(names[role]), *USUAL[role]} for role, cell in cells.items()):
            raise table.error("is a header, among the answers. Delete the row, or leave out --columns.", row)


def read_ids(table: Table, column: int, role: str) -> Ids:
    cells = plain_column(table, column)
    if (
        cells.dtype.is_float()
        and (cells.fill_nan(0).abs() >= 2.0 ** (24 if cells.dtype == pl.Float32 else 53)).any()
    ):
        raise table.error(
            "these ids are too long for a float to tell apart. Load them as text.", column=column
        )
    ids = Ids.of(cells)
    if len(ids.codes) and ids.codes.min() < 0:
        raise table.error(
            f"the {role} is empty. Fill it in, or delete the row.", int(ids.codes.argmin()), column
        )
    return ids


def plain_column(table: Table, at: int) -> pl.Series:
    column = table.column(at)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise table.error(f"holds values of type {column.dtype}. Convert them to text or numbers.", column=at)
    return column
