"""The two products between a sparse pattern and dense tables, on which every hot loop rests.

A pattern lists entries by group: those of group k are starts[k] ≤ p < starts[k + 1], and entry p
points at row index[p] of a table (see `arrays.new_table`).
"""

from functools import cache

import numpy as np

from askwise.numerics.arrays import TILE, Floats, Ints, new_table
from askwise.numerics.jit import jit
from askwise.numerics.lanes import load_band, prefetch, store, total

Band = tuple[int, ...]
# Five tiles keep the multipliers busy, and still fit AVX2's 16 registers.
_BANDS = 5, 3, 2, 1
_RUN = 2048  # float32 loses small terms that it adds to a long sum, so long groups are added in runs
_CACHED = 1 << 15  # values in a table that the cache holds with ease; a larger one is prefetched
_AHEAD = 24  # entries between a prefetch and its load


def sort_by_group(group: Ints, size: int, index: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
    """A stable counting sort: the pattern (starts, index), and the values in its order."""
    out = np.zeros(size + 2, np.int64), np.empty(len(index), np.int32), np.empty(len(index), np.float32)
    _sort_by_group(group, index, values, *out)
    return out[0][:-1], out[1], out[2]


def renumber(values: Ints, size: int) -> tuple[Ints, Ints]:
    """Number values from 0 to size − 1 in order of appearance. Gives the numbers, and each one's value."""
    codes, used = np.empty(len(values), np.int32), np.empty(min(size, len(values)), np.int32)
    return codes, used[: _renumber(values.astype(np.int32), np.zeros(size, np.int32), codes, used)]


def weighted_sums(starts: Ints, index: Ints, weights: Floats, table: Floats) -> Floats:
    """out[k] = Σ weights[p] · table[index[p]], over the entries p of group k."""
    out = new_table(len(starts) - 1, table.shape[1])
    for column, band in _bands(table.shape[1]):
        _weighted_sums(starts, index, weights, table, out, column, band)
    return out


def paired_dots(starts: Ints, index: Ints, own: Floats, table: Floats) -> Floats:
    """out[p] = own[k] · table[index[p]], for each entry p of each group k."""
    out = np.zeros(len(index), np.float32)
    for column, band in _bands(table.shape[1]):
        _paired_dots(starts, index, own, table, out, column, band)
    return out


def dense_product(matrix: Floats, table: Floats) -> Floats:
    """matrix @ table in float32 on the calling thread, where BLAS would start threads of its own."""
    rows, columns = matrix.shape
    index = np.tile(np.arange(columns, dtype=np.int32), rows)
    return weighted_sums(np.arange(rows + 1) * columns, index, matrix.astype(np.float32).ravel(), table)


@cache
def _bands(width: int) -> list[tuple[int, Band]]:
    """The first column of each band. A band at a time, more of the table stays in cache."""
    bands, column = [], 0
    for tiles in _BANDS:
        while column + tiles * TILE <= width:
            bands.append((column, (0,) * tiles))
            column += tiles * TILE
    return bands


@jit
def _sort_by_group(
    group: Ints, index: Ints, values: Floats, starts: Ints, sorted_index: Ints, sorted_values: Floats
) -> None:
    for k in group:
        starts[k + 2] += 1
    for k in range(2, len(starts)):
        starts[k] += starts[k - 1]
    for p, k in enumerate(group):
        at = starts[k + 1]
        starts[k + 1] = at + 1
        sorted_index[at], sorted_values[at] = index[p], values[p]


@jit
def _renumber(values: Ints, known: Ints, codes: Ints, used: Ints) -> int:
    count = 0
    for p, value in enumerate(values):
        if not known[value]:
            used[count] = value
            count += 1
            known[value] = count
        codes[p] = known[value] - 1
    return count


@jit
def _ahead(index: Ints, p: int) -> int:
    return index[np.uintp(min(p + _AHEAD, len(index) - 1))]  # unsigned, to skip the test for a negative index


@jit
def _weighted_sums(
    starts: Ints, index: Ints, weights: Floats, table: Floats, out: Floats, column: int, band: Band
) -> None:
    large = table.size > _CACHED
    for k in range(len(out)):
        for first in range(starts[k], starts[k + 1], _RUN):
            last = min(first + _RUN, starts[k + 1])
            rows, scales = index[first:last], weights[first:last]
            run = scales[0] * load_band(table, rows[0], column, band)
            for p in range(1, len(rows)):
                if large:
                    prefetch(table, _ahead(index, first + p), column, band)
                run += scales[p] * load_band(table, rows[p], column, band)
            store(out, k, column, load_band(out, k, column, band) + run)


@jit
def _paired_dots(
    starts: Ints, index: Ints, own: Floats, table: Floats, out: Floats, column: int, band: Band
) -> None:
    large = table.size > _CACHED
    for k in range(len(own)):
        first, last = starts[k], starts[k + 1]
        rows, dots, row = index[first:last], out[first:last], load_band(own, k, column, band)
        for p in range(len(rows)):
            if large:
                prefetch(table, _ahead(index, first + p), column, band)
            dots[p] += total(row * load_band(table, rows[p], column, band))
