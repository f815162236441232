"""Files and frames as one kind of table, before any column has a role."""

import os
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askwise.data.delimited import read_delimited
from askwise.data.ids import Ids, as_id
from askwise.errors import InputError, quoted
from askwise.numerics.arrays import Ints

WORKBOOKS = (".xlsx", ".xls", ".ods")
_LISTS = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class Table:
    origin: str  # what messages call it
    names: list[str]  # as written, so they may repeat or be empty
    column: Callable[[int], pl.Series]  # on demand: most columns of a frame are never needed
    rows: Ints  # each row's number, as its owner sees it

    def error(self, message: str, row: int | None = None, column: int | None = None) -> InputError:
        place = [self.origin]
        if row is not None:
            place.append(f"row {self.rows[row]}")
        if column is not None:
            place.append(f"column {self.label(column)}")
        return InputError(f"{', '.join(place)}: {message}")

    def label(self, column: int) -> str:
        return quoted([self.names[column]]) if self.names[column] else str(column + 1)

    def to_frame(self) -> pl.DataFrame:
        columns: dict[str, pl.Series] = {}
        for at, name in enumerate(self.names):
            columns[free_name(name, columns)] = self.column(at)
        return pl.DataFrame(columns)


def plain_column(table: Table, at: int) -> pl.Series:
    column = table.column(at)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise table.error(f"holds values of type {column.dtype}. Convert them to text or numbers.", column=at)
    return column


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


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or else `name_2`, `name_3` and so on."""
    return next(new for k in count(1) if (new := name if k == 1 else f"{name}_{k}") not in taken)


def load_table(source: Any, columns: Sequence[str] | None = None, encoding: str = "utf-8") -> Table:
    """Open a path or a frame. `columns` names the columns of a file with no header."""
    if isinstance(source, Table):
        table = source
    elif isinstance(source, str | os.PathLike):
        table = _from_file(Path(source), columns, encoding)
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = _from_polars("the frame", source.lazy().collect())
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        table = _from_pandas(source)
    else:
        raise InputError(f"Expected a path, or a Polars or pandas frame, not {type(source).__name__}.")
    if columns and len(columns) != len(table.names):
        raise table.error(
            f"--columns has {len(columns)} names for {len(table.names)} columns. Name each one."
        )
    return Table(table.origin, [name.strip() for name in columns or table.names], table.column, table.rows)


def _from_file(path: Path, columns: Sequence[str] | None, encoding: str) -> Table:
    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path}: is a workbook. Save its sheet as CSV.")
    try:
        if is_parquet(path):
            with path.open("rb") as file:  # given a name, Polars would expand patterns and fetch URLs
                return _from_polars(str(path), pl.read_parquet(file))
        names, cells, rows = read_delimited(path, encoding, has_header=not columns)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}. Check the path.") from None
    except pl.exceptions.PolarsError, pl.exceptions.PanicException:
        raise InputError(f"{path}: is not a whole Parquet file. Export or copy it again.") from None
    return Table(str(path), names, cells.to_series, rows)


def is_parquet(path: Path) -> bool:
    return path.name.lower().endswith((".parquet", ".pq", ".parquet.gz", ".parquet.gzip"))


def _from_polars(origin: str, frame: pl.DataFrame) -> Table:
    return Table(origin, frame.columns, frame.to_series, np.arange(frame.height, dtype=np.int32))


def _from_pandas(frame: Any) -> Table:
    """Polars' own conversion needs PyArrow, and refuses a column that mixes numbers and text."""
    index = frame.index
    levels = [k for k, name in enumerate(index.names) if name not in frame.columns]
    if index.names == [None] and index.equals(frame.reset_index(drop=True).index):
        levels = []
    names = [as_id(name) or "" for name in [*(index.names[k] for k in levels), *frame.columns]]

    def column(at: int) -> pl.Series:
        values = index.get_level_values(levels[at]) if at < len(levels) else frame.iloc[:, at - len(levels)]
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            return pl.Series(values.to_numpy())
        if values.dtype == object and any(issubclass(kind, _LISTS) for kind in set(map(type, values))):
            lists = [
                cell if isinstance(cell, _LISTS) else [cell] for cell in values.where(values.notna(), "")
            ]
            return pl.Series([list(map(as_id, cell)) for cell in lists], dtype=pl.List(pl.String))
        codes, distinct = values.factorize()  # missing values get the code −1
        return pl.Series([*map(as_id, distinct), None], dtype=pl.String).gather(codes)

    return Table("the frame", names, column, np.arange(len(frame)))
