"""Sparse matrices by row. SciPy has them too, but importing it would slow every command."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askwise.numerics.arrays import Bools, Floats, Ints, as_table
from askwise.numerics.jit import jit
from askwise.numerics.sparse import sort_by_group, weighted_sums

Entries = tuple[Ints, Ints, Floats]
"""A `Matrix`, as compiled code takes it."""


@dataclass(frozen=True)
class Matrix:
    """Row k has `values[p]` in the column `index[p]`, for starts[k] ≤ p < starts[k + 1]."""

    starts: Ints  # int64
    index: Ints  # int32, from 0 to width − 1, and distinct within a row
    values: Floats  # float32
    width: int

    @classmethod
    def of(cls, counts: Ints, index: Ints, values: Floats, width: int) -> Matrix:
        """From the number of entries in each row, and all entries row after row."""
        starts = np.zeros(len(counts) + 1, np.int64)
        np.cumsum(counts, out=starts[1:])
        return cls(
            starts, np.require(index, np.int32, ["C", "W"]), np.require(values, np.float32, ["C", "W"]), width
        )

    @classmethod
    def one_hot(cls, codes: Ints, width: int) -> Matrix:
        """The code −1 gives an empty row."""
        index = codes[codes >= 0]
        return cls.of((codes >= 0).astype(np.int64), index, np.ones(len(index), np.float32), width)

    @classmethod
    def dense(cls, values: Floats) -> Matrix:
        rows, columns = np.nonzero(values)
        return cls.of(np.count_nonzero(values, axis=1), columns, values[rows, columns], values.shape[1])

    @classmethod
    def beside(cls, parts: Sequence[Matrix]) -> Matrix:
        """The columns of each part in turn."""
        starts = np.sum([part.starts for part in parts], axis=0)
        index, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        free, width = starts[:-1].copy(), 0
        for part in parts:
            _append(part.starts, part.index, part.values, width, free, index, values)
            width += part.width
        return cls(starts, index, values, width)

    @property
    def entries(self) -> Entries:
        return self.starts, self.index, self.values

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, rows: slice | Ints) -> Matrix:
        """Some rows. A slice shares their memory."""
        if isinstance(rows, slice):
            first, last, _ = rows.indices(len(self))
            starts = self.starts[first : last + 1]
            entries = slice(starts[0], starts[-1])
            return Matrix(starts - starts[0], self.index[entries], self.values[entries], self.width)
        counts = self.counts()[rows]
        size = counts.sum()
        out = Matrix.of(counts, np.empty(size, np.int32), np.empty(size, np.float32), self.width)
        _take(self.starts[:-1][rows], self.index, self.values, out.starts, out.index, out.values)
        return out

    def __matmul__(self, dense: Floats) -> Floats:
        return weighted_sums(self.starts, self.index, self.values, as_table(dense))[:, : dense.shape[1]]

    def counts(self) -> Ints:
        """The number of entries in each row."""
        return np.diff(self.starts)

    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts())

    def holding(self, values: Floats) -> Matrix:
        return Matrix(self.starts, self.index, values, self.width)

    def columns(self, chosen: Ints) -> Floats:
        """Some columns, as a dense array."""
        place = np.full(self.width, len(chosen))
        place[chosen] = np.arange(len(chosen))
        out = np.zeros((len(self), len(chosen) + 1), np.float32)
        out[self.rows(), place[self.index]] = self.values
        return out[:, :-1]

    def without(self, columns: Bools) -> Matrix:
        """With these columns empty."""
        kept = ~columns[self.index]
        return Matrix(np.r_[0, np.cumsum(kept)][self.starts], self.index[kept], self.values[kept], self.width)

    def scattered(self, kept: Bools) -> Matrix:
        """With its rows where `kept` is true, and empty rows between them."""
        counts = np.zeros(len(kept), np.int64)
        counts[kept] = self.counts()
        return Matrix.of(counts, self.index, self.values, self.width)

    def compact(self) -> tuple[Matrix, Ints]:
        """Without the empty columns, in order; and the columns that are left."""
        used, index = (
            np.unique(self.index, return_inverse=True) if self.width > 8 * len(self.index) else _used(self)
        )
        return Matrix(self.starts, index.astype(np.int32, copy=False), self.values, len(used)), used

    def transposed(self) -> Matrix:
        return Matrix(*sort_by_group(self.index, self.width, self.rows(), self.values), len(self))


def _used(matrix: Matrix) -> tuple[Ints, Ints]:
    """As `np.unique`, in linear time."""
    present = np.zeros(matrix.width, bool)
    present[matrix.index] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1).take(matrix.index)


@jit
def _append(
    starts: Ints, index: Ints, values: Floats, shift: int, free: Ints, all_index: Ints, all_values: Floats
) -> None:
    for row in range(len(free)):
        for p in range(starts[row], starts[row + 1]):
            all_index[free[row]], all_values[free[row]] = index[p] + shift, values[p]
            free[row] += 1


@jit
def _take(
    firsts: Ints, index: Ints, values: Floats, starts: Ints, new_index: Ints, new_values: Floats
) -> None:
    for row, first in enumerate(firsts):
        for p in range(starts[row + 1] - starts[row]):
            new_index[starts[row] + p], new_values[starts[row] + p] = index[first + p], values[first + p]
