"""One order for any set of rows, so that neither their order nor their repeats can change a fit."""

import numpy as np

from askwise.fm.design import Examples
from askwise.numerics.arrays import Ints
from askwise.numerics.jit import jit
from askwise.numerics.sparse import sort_by_group

_ODD, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def merged(examples: Examples) -> Examples:
    """Equal rows become one of their total weight. Rows that start alike lie together, for the cache."""
    matrix, response, weight, _ = examples
    keys = response.view(np.uint32).astype(np.uint64)
    _hash(matrix.starts, matrix.index, matrix.values.view(np.uint32), keys)
    order = np.argsort(keys)
    order = order if weight.all() else order[weight[order] > 0]
    firsts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
    totals, rows = np.add.reduceat(weight[order], firsts, dtype=float), order[firsts].astype(np.int32)
    leading = np.where(matrix.counts() > 0, np.r_[matrix.index, np.int32(0)][matrix.starts[:-1]], np.int32(0))
    _, kept, totals = sort_by_group(leading[rows], matrix.width, rows, totals.astype(np.float32))
    return Examples.of(matrix[kept], response[kept], totals)


@jit
def _hash(starts: Ints, index: Ints, bits: Ints, keys: Ints) -> None:
    for row in range(len(keys)):
        key = (keys[row] + _HALF) * _ODD
        for p in range(starts[row], starts[row + 1]):
            key = (key ^ key >> _HALF) * _ODD
            key = (key ^ key >> _HALF ^ np.uint64(index[p]) << _HALF ^ np.uint64(bits[p])) * _ODD
        keys[row] = key
