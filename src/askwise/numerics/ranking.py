"""The highest values in each row."""

import numpy as np

from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.jit import jit
from askwise.numerics.matrix import Matrix


def best_columns(keys: Floats, width: int, banned: Matrix, count: int) -> Ints:
    """For each row, the best `count` of the first `width` columns, in order, and then −1 if they run out.

    Of equal keys the first wins. The keys at the entries of `banned` are overwritten.
    """
    best = np.full((len(keys), count), -1, np.int32)
    _best_columns(keys, width, banned.starts, banned.index, best, np.empty(count, keys.dtype))
    return best


@jit
def _best_columns(keys: Floats, width: int, starts: Ints, index: Ints, best: Ints, held: Floats) -> None:
    for row in range(len(best)):
        own, columns = keys[row], best[row]
        for column in index[starts[row] : starts[row + 1]]:
            own[column] = -np.inf
        held[:] = -np.inf
        least = held[0]
        for column in range(width):
            if own[column] > least:
                at = len(held) - 1
                while at and held[at - 1] < own[column]:
                    held[at], columns[at] = held[at - 1], columns[at - 1]
                    at -= 1
                held[at], columns[at] = own[column], column
                least = held[-1]
