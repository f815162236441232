"""One column of side information, which reads the same from a text file as from a typed frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.data.ids import Ids, factorize
from askwise.data.table import Table, plain_column
from askwise.data.values import NOTHING
from askwise.errors import InputError, quoted
from askwise.numerics.arrays import Bools, Ints

JOINER = "\x1f"  # between the members of a list, which may hold any usual separator


class Words(NamedTuple):
    """A column as its distinct texts, so that the work on each is done once."""

    codes: Ints  # each row's place among the texts
    texts: pl.Series  # "" stands for every way to say "missing"

    @classmethod
    def of(cls, cells: pl.Series) -> Words:
        codes, vocabulary = Ids.of(cells)
        texts = pl.Series([*vocabulary.names, ""], dtype=pl.String)  # the last is for code −1
        texts = texts.set(texts.str.to_lowercase().is_in(NOTHING), "")
        # What a frame adds to a whole number, and to a date.
        texts = texts.str.replace(r"^(-?\d+)\.0+$|^(\d{4}-\d\d-\d\d)[T ]00:00:00(?:\.0+)?$", "${1}${2}")
        merged, texts = factorize(texts)
        return cls(merged[codes], texts)

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def filled(self) -> Bools:
        return (self.texts != "").to_numpy()


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    at: int

    @property
    def name(self) -> str:
        return self.table.names[self.at]

    @property
    def cells(self) -> pl.Series:
        return self.table.column(self.at)

    @property
    def holds_lists(self) -> bool:
        return isinstance(self.cells.dtype, pl.List | pl.Array)

    @cached_property
    def words(self) -> Words:
        if not self.holds_lists:
            return Words.of(plain_column(self.table, self.at))
        try:
            return Words.of(self.cells.cast(pl.List(pl.String)).list.join(JOINER))
        except pl.exceptions.PolarsError:
            raise self.error("its lists must hold text or numbers. Convert them.") from None

    def error(self, message: str, row: int | None = None) -> InputError:
        return self.table.error(message, row, self.at)

    def refuse(self, rows: Bools, problem: str) -> None:
        """Raise an error that names the first of these cells, if there is one."""
        if rows.any():
            row = int(rows.argmax())
            raise self.error(
                f"{quoted([self.cells[row]])} {problem}; empty the cell if it is missing; "
                f"or, if the column holds labels, train with --kinds {self.name + ':category'!r}.",
                row,
            )
