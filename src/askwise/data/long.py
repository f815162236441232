"""Tables with one row per answer."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from askwise.data.columns import Columns
from askwise.data.encoding.times import look_like_dates
from askwise.data.ids import Ids
from askwise.data.responses import Responses
from askwise.data.roles import USUAL, find_named, find_roles, headed, key
from askwise.data.table import Table, plain_column, read_ids
from askwise.data.values import Coding, decide_task, not_a_number, parse
from askwise.errors import counted, quoted
from askwise.numerics.arrays import Floats

_log = logging.getLogger(__name__)
_EXTRAS = ("time", "skill")
_WHEN = {"time", "date", "datetime", "starttime", "createdat", "answeredat", "submittedat"}


def read_long(
    table: Table, named: Mapping[str, str], coding: Coding | None, context: Sequence[str] = ()
) -> Responses:
    """With no `coding`, only who, what and the context are read."""
    flag = "--context" if coding else "the model's context"
    places = list(dict.fromkeys(find_named(table, name, flag) for name in context))
    wanted = [*USUAL, *(named.keys() & {"weight"})] if coding else ["person", "item"]
    roles = find_roles(table, named, wanted, places)
    for at in headed(table, _WHEN) if coding else []:
        if "time" not in roles and at not in roles.values() and _holds_dates(table, at):
            roles["time"] = at
    person, item = (read_ids(table, roles[role], role) for role in ("person", "item"))
    names = {role: table.names[at] for role, at in roles.items()}
    _refuse_headers(table, person, item, names)
    columns = _context(table, places, roles) if places else None
    taken = [f"{role} = {name!r}" for role, name in names.items()]
    taken += [f"context = {quoted(columns.names, 20)}"] if columns is not None else []
    _log.info(f"{table.origin}: {', '.join(taken)}")
    if coding is None:
        nothing = np.full(len(table.rows), np.nan)
        return Responses(person, item, nothing, "numeric", None, table.origin, names, context=columns)

    at = roles["response"]
    numbers, text = parse(column := plain_column(table, at), coding.missing)
    if text.any():
        raise table.error(not_a_number(column[int(text.argmax())]), int(text.argmax()), at)
    coded = decide_task(numbers, coding, lambda message, row: table.error(message, row, at))
    if lacking := int(np.isnan(coded[0]).sum()):
        _log.info(f"{table.origin}: no response in {counted(lacking, 'row')}.")
    extras = {role: table.column(at) for role, at in roles.items() if role in _EXTRAS}
    weight = read_weights(table, roles["weight"]) if "weight" in roles else None
    return Responses(person, item, *coded, table.origin, names, extras, weight, columns)


def _holds_dates(table: Table, at: int) -> bool:
    if (first := table.column(at).drop_nulls()[:1]).dtype == pl.String:
        return bool(look_like_dates(first.str.strip_chars()).any())
    return isinstance(first.dtype, pl.Date | pl.Datetime)


def _context(table: Table, places: Sequence[int], roles: Mapping[str, int]) -> Columns:
    for role, at in roles.items():
        if at in places and role not in _EXTRAS:
            raise table.error(
                f"is the {role}, so it cannot be context. Leave it out of --context.", column=at
            )
    return Columns.of(table, places, table.names[roles["time"]] if "time" in roles else None)


def read_weights(table: Table, at: int) -> Floats:
    weights, text = parse(column := plain_column(table, at), [])
    if (unfit := text | ~(weights >= 0)).any():
        cell = column[row := int(unfit.argmax())]
        shown = "an empty cell" if cell is None else quoted([cell])
        raise table.error(f"{shown} is not a weight. Write a finite number of 0 or more.", row, at)
    if not weights.any():
        raise table.error("every weight is 0. Give some rows more, or leave out --weight.", column=at)
    return weights


def _refuse_headers(table: Table, person: Ids, item: Ids, names: Mapping[str, str]) -> None:
    """Joined files, or --columns, can leave a header among the rows, where "correct" would be an answer."""
    (code,) = item.vocabulary.find([names["item"]])
    for row in [0, *([int((item.codes == code).argmax())] if code >= 0 else [])][: len(table.rows)]:
        cells = {
            role: ids.vocabulary.names[ids.codes[row]] for role, ids in (("person", person), ("item", item))
        }
        if all(key(cell) in {key(names[role]), *USUAL[role]} for role, cell in cells.items()):
            raise table.error("is a header, among the answers. Delete the row, or leave out --columns.", row)
