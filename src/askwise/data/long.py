"""Tables with one row per answer."""

import logging
from collections.abc import Mapping

import numpy as np
import polars as pl

from askwise.data.ids import Ids
from askwise.data.responses import Responses
from askwise.data.roles import REQUIRED, USUAL, find_roles
from askwise.data.table import Table
from askwise.data.values import Coding, decide_task, not_a_number, parse
from askwise.errors import counted

_log = logging.getLogger(__name__)


def read_long(table: Table, named: Mapping[str, str], coding: Coding | None) -> Responses:
    """With no `coding`, only who and what are read."""
    roles = find_roles(table, named, list(USUAL) if coding else ["person", "item"])
    person, item = (read_ids(table, roles[role], role) for role in ("person", "item"))
    names = {role: table.names[at] for role, at in roles.items()}
    _log.info(f"{table.origin}: " + ", ".join(f"{role} = {name!r}" for role, name in names.items()))
    if coding is None:
        return Responses(person, item, np.full(len(table.rows), np.nan), "numeric", table.origin, names)

    at = roles["response"]
    numbers, text = parse(column := plain_column(table, at), coding.missing)
    if text.any():
        raise table.error(not_a_number(column[int(text.argmax())]), int(text.argmax()), at)
    response, task = decide_task(numbers, coding, lambda message, row: table.error(message, row, at))
    if lacking := int(np.isnan(response).sum()):
        _log.info(f"{table.origin}: no response in {counted(lacking, 'row')}.")
    extras = {role: table.column(at) for role, at in roles.items() if role not in REQUIRED}
    return Responses(person, item, response, task, table.origin, names, extras)


def read_ids(table: Table, column: int, role: str) -> Ids:
    ids = Ids.of(plain_column(table, column))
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
