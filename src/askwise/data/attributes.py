"""Features files: one row per person or per item."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askwise.data.columns import Columns, Kinds, checked_kinds
from askwise.data.ids import Vocabulary
from askwise.data.roles import USUAL, key
from askwise.data.table import Table, load_table, read_ids
from askwise.errors import InputError, counted

_ROW_LABELS = {"", "unnamed0"}  # what pandas and R write above row numbers
_IDS = USUAL["person"] | USUAL["item"] | {"id"}


@dataclass(frozen=True, eq=False)
class Attributes:
    ids: Vocabulary
    columns: Columns  # one row per id

    def declaring(self, kinds: dict[str, str]) -> Attributes:
        return replace(self, columns=self.columns.declaring(kinds))


def read_attributes(source: Any, encoding: str = "utf-8", kinds: Kinds = None) -> Attributes:
    """Read a file or a frame with an id in the first column, and attributes in all the others."""
    attributes = _read(load_table(source, None, encoding))
    return attributes.declaring(checked_kinds(kinds, attributes.columns.names))


def read_attributes_of(known: Vocabulary, role: str, source: Any, encoding: str) -> Attributes:
    """Also check that they describe the people, or the items, of the answers."""
    table = load_table(source, None, encoding)
    if table.origin == "the frame":  # there can be three
        table = replace(table, origin=f"the {role} features")
    attributes = _read(table)
    found = attributes.ids.find(known.names)
    if (found < 0).all():
        raise InputError(
            f"{table.origin}: none of its ids, such as {attributes.ids.examples()}, is among the answers, "
            f"which have {known.examples()}. Put the {role}'s id in the first column."
        )
    if lacking := Vocabulary([known.names[code] for code in np.flatnonzero(found < 0)]):
        if lacking.find(table.names[:1])[0] >= 0:
            raise table.error(f"starts with the {role} {table.names[0]!r}. Add a header above that row.")
        who = counted(len(lacking), role, "people" if role == "person" else "")
        logging.getLogger(__name__).warning(
            f"{table.origin}: has no row for {who} of {len(known):,}, such as {lacking.examples()}."
        )
    return attributes


def _read(table: Table) -> Attributes:
    keys = [key(name) for name in table.names]
    first = int(len(keys) > 1 and keys[0] in _ROW_LABELS and keys[1] in _IDS)
    if len(keys) < first + 2 or not len(table.rows):
        raise table.error("has no attributes. It needs a header, and rows with an id and then attributes.")
    codes, ids = read_ids(table, first, "id")
    columns = Columns.of(table, range(first + 1, len(keys)))
    if len(ids) == len(codes):
        return Attributes(ids, columns)
    firsts = np.unique(codes, return_index=True)[1]
    for column in columns.each:
        if (differing := column.words.codes != column.words.codes[firsts][codes]).any():
            row = int(differing.argmax())
            earlier = table.rows[firsts[codes[row]]]
            raise column.error(
                f"the id {ids.names[codes[row]]!r} has another value in row {earlier}. "
                "Put the id in the first column and keep one row per id, or put what changes among the "
                "answers "
                "and name it with --context.",
                row,
            )
    return Attributes(ids, columns.take(firsts))
