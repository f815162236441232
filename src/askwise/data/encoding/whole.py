"""The encoding of all the columns of one table."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from askwise.data.cells import Column
from askwise.data.columns import Columns
from askwise.data.encoding.contract import Encoder, Part, typed
from askwise.data.encoding.dates import Date
from askwise.data.encoding.kinds import infer_kind
from askwise.data.encoding.labels import Category, Set
from askwise.data.encoding.numbers import Number
from askwise.errors import counted, quoted

_log = logging.getLogger(__name__)
_ENCODERS: dict[str, type[Encoder]] = {"category": Category, "number": Number, "date": Date, "set": Set}
_WITH_UNSEEN = ("category", "set", "day")  # the parts whose last feature is for values new since training


@dataclass(frozen=True, eq=False)
class Encoding:
    """How columns become features, as learned from the training rows.

    Examples
    --------
    >>> import askwise, polars as pl
    >>> frame = pl.DataFrame({"user": 1, "item": 2, "rating": 3, "where": ["home", "Home", "out", "out"]})
    >>> context = askwise.read(frame, context="where").context
    >>> [(part.kind, part.matrix.index.tolist()) for part in Encoding.learn(context).encode(context)]
    [('category', [0, 0, 1, 1])]
    """

    kinds: dict[str, str]  # by header
    _encoders: dict[str, Encoder]
    _training: object = None  # the identity of the columns that were learned from

    @classmethod
    def learn(cls, columns: Columns) -> Encoding:
        kinds, encoders = {}, {}
        for column in columns.each:
            declared = columns.kinds.get(column.name)
            kind = declared or infer_kind(column, columns.time)
            encoder = _ENCODERS[kind].learn(_suiting(column, kind), declared is not None)
            if encoder.widths():
                kinds[column.name], encoders[column.name] = kind, encoder
        if kinds:
            _log.info(f"{columns.origin}: " + ", ".join(f"{name!r} is a {kinds[name]}" for name in kinds))
        if constant := [name for name in columns.names if name not in kinds]:
            _log.warning(f"{columns.origin}: left out {quoted(constant, 20)}, where every row is the same.")
        if unique := [name for name in kinds if encoders[name].widths() == {"category": 1}]:
            _log.warning(
                f"{columns.origin}: no value of {quoted(unique, 20)} occurs twice, so nothing is learned "
                "from "
                "it. If it holds numbers, write them plainly, as in 2092.25."
            )
        return cls(kinds, encoders, columns.identity)

    @classmethod
    def from_state(cls, state: Any) -> Encoding:
        """Raises KeyError, TypeError or ValueError for a state that is malformed."""
        kinds, encoders = {}, {}
        for entry in typed(typed(state, dict)["columns"], list):
            name, kind = typed(typed(entry, dict)["name"], str), entry["kind"]
            encoder = _ENCODERS[kind].from_state(entry)
            if name in kinds or not encoder.widths():
                raise ValueError(f"the column {name!r} is repeated or constant")
            kinds[name], encoders[name] = kind, encoder
        return cls(kinds, encoders)

    def state(self) -> dict[str, Any]:
        """JSON values."""
        entries = [{"name": name, "kind": kind} for name, kind in self.kinds.items()]
        return {"columns": [entry | self._encoders[entry["name"]].state() for entry in entries]}

    @property
    def names(self) -> list[str]:
        """The headers that `encode` needs."""
        return list(self.kinds)

    @property
    def widths(self) -> list[int]:
        """Of each part that `encode` gives."""
        return [width for encoder in self._encoders.values() for width in encoder.widths().values()]

    def encode(self, columns: Columns) -> list[Part]:
        """The very `Columns` that `learn` was given are the training rows. All others are new data."""
        training, parts = columns.identity is self._training, []
        for name, encoder in self._encoders.items():
            matrices = encoder.encode(_suiting(columns.find(name), self.kinds[name]), training)
            parts += [Part(name, kind, matrix) for kind, matrix in matrices.items()]
        if not training:
            _note_unseen(columns.origin, parts)
        return parts


def _suiting(column: Column, kind: str) -> Column:
    if column.holds_lists and kind != "set":
        raise column.error(f"holds lists, but is to be read as a {kind}. Give one value a row.")
    return column


def _note_unseen(origin: str, parts: list[Part]) -> None:
    notes = [
        f"{counted(count, 'row')} of {name!r}"
        for name, kind, matrix in parts
        if kind in _WITH_UNSEEN and (count := int(np.count_nonzero(matrix.index == matrix.width - 1)))
    ]
    if notes:
        _log.warning(f"{origin}: values unseen in training, or seen only once, in {', '.join(notes)}.")
