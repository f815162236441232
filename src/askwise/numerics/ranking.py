"""The highest values in each row."""

import numpy as np

from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.jit import jit
from askwise.numerics.matrix import Matrix


def best_columns(keys: Floats, width: int, banned: Matrix, count: int) -> Ints:
    """For each row, the best `count` of the first `width` columns, in order, and then −1 if they run out.

    Of equal keys the first wins. The keys at the entries of `banned` are overwritten.
    """
    best, held = np.full((len(keys), count), -1, np.int32), np.full((len(keys), count), -np.inf, keys.dtype)
    _best_columns(keys, width, banned.starts, banned.index, best, held)
    return np.take_along_axis(best, np.lexsort([best, -held]), axis=1)


@jit
def _best_columns(keys: Floats, width: int, starts: Ints, index: Ints, best: Ints, held: Floats) -> None:
    """Each row of `held` is a heap with its worst key on top."""
    for row in range(len(best)):
        own, columns, heap = keys[row], best[row], held[row]
        for column in index[starts[row] : starts[row + 1]]:
            own[column] = -np.inf
        least = heap[0]
        for column in range(width):
            if own[column] > least:
                at = 0
                while 2 * at + 1 < len(heap):
                    child = 2 * at + 1
                    other = min(child + 1, len(heap) - 1)
                    later = heap[other] == heap[child] and columns[other] > columns[child]
                    if heap[other] < heap[child] or later:
                        child = other
                    if heap[child] >= own[column]:
                        break
                    heap[at], columns[at], at = heap[child], columns[child], child
                heap[at], columns[at] = own[column], column
                least = heap[0]
