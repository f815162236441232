"""The two products between a sparse pattern and dense tables, on which every hot loop rests.

A pattern lists entries by group: those of group k are starts[k] ≤ p < starts[k + 1], and entry p
points at row index[p] of a table (see `arrays.new_table`).
"""

import numpy as np

from askwise.numerics.arrays import TILE, Floats, Ints, new_table
from askwise.numerics.jit import jit
from askwise.numerics.lanes import WIDE, load, load_wide, store, total

_RUN = 2048  # float32 loses small terms that it adds to a long sum, so long groups are added in runs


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
    _weighted_sums(starts, index, weights, table, out)
    return out


def paired_dots(starts: Ints, index: Ints, own: Floats, table: Floats) -> Floats:
    """out[p] = own[k] · table[index[p]], for each entry p of each group k."""
    out = np.zeros(len(index), np.float32)
    _paired_dots(starts, index, own, table, out)
    return out


def dense_product(matrix: Floats, table: Floats) -> Floats:
    """matrix @ table in float32 on the calling thread, where BLAS would start threads of its own."""
    rows, columns = matrix.shape
    index = np.tile(np.arange(columns, dtype=np.int32), rows)
    return weighted_sums(np.arange(rows + 1) * columns, index, matrix.astype(np.float32).ravel(), table)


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
def _weighted_sums(starts: Ints, index: Ints, weights: Floats, table: Floats, out: Floats) -> None:
    width, column = table.shape[1], 0
    while column < width:  # a band of columns at a time, so that more of the table stays in cache
        wide = width - column >= WIDE
        for k in range(len(out)):
            for first in range(starts[k], starts[k + 1], _RUN):
                last = min(first + _RUN, starts[k + 1])
                rows, scales = index[first:last], weights[first:last]
                if wide:
                    band = scales[0] * load_wide(table, rows[0], column)
                    for p in range(1, len(rows)):
                        band += scales[p] * load_wide(table, rows[p], column)
                    store(out, k, column, load_wide(out, k, column) + band)
                else:
                    tile = scales[0] * load(table, rows[0], column)
                    for p in range(1, len(rows)):
                        tile += scales[p] * load(table, rows[p], column)
                    store(out, k, column, load(out, k, column) + tile)
        column += WIDE if wide else TILE


@jit
def _paired_dots(starts: Ints, index: Ints, own: Floats, table: Floats, out: Floats) -> None:
    width, column = table.shape[1], 0
    while column < width:
        wide = width - column >= WIDE
        for k in range(len(own)):
            rows, dots = index[starts[k] : starts[k + 1]], out[starts[k] : starts[k + 1]]
            if wide:
                band = load_wide(own, k, column)
                for p in range(len(rows)):
                    dots[p] += total(band * load_wide(table, rows[p], column))
            else:
                tile = load(own, k, column)
                for p in range(len(rows)):
                    dots[p] += total(tile * load(table, rows[p], column))
        column += WIDE if wide else TILE
