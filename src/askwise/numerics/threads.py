"""Running independent pieces of work, on any number of threads with the same result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any

import numpy as np

from askwise.errors import check_whole
from askwise.numerics.arrays import Ints

Map = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]
"""Applies a function to each piece, and returns the results in order."""


def serially(function: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
    """The `Map` for work that is itself a piece."""
    return list(map(function, pieces))


def available_threads() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def workers(threads: int | None) -> Iterator[Map]:
    """A `Map` on that many threads, or on every core for None."""
    threads = available_threads() if threads is None else threads
    check_whole("The number of threads", threads, 1, 1024)
    with ThreadPoolExecutor(threads) as pool:

        def apply(function: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
            waiting = deque(enumerate(pieces))
            results = [None] * len(waiting)

            def work() -> None:
                try:
                    while piece := _take(waiting):
                        results[piece[0]] = function(piece[1])
                finally:
                    waiting.clear()  # after an error or Ctrl-C, the other threads stop too

            # The caller works as well: pieces last a millisecond, and waking a thread takes a tenth of that.
            helpers = [pool.submit(work) for _ in range(min(threads, len(waiting)) - 1)]
            work()
            for helper in helpers:
                helper.result()
            return results

        yield apply


def _take(waiting: deque[tuple[int, Any]]) -> tuple[int, Any] | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def split(costs: Ints, most: int) -> list[slice]:
    """Cut a sequence into slices of about equal cost, and no more than about `most` each.

    Their number is a power of two, which shares out evenly, and never depends on the thread count.
    """
    running = np.cumsum(costs)
    count = 1 << int(running[-1] // most).bit_length()
    cuts = np.searchsorted(running, np.arange(1, count) * (running[-1] / count), side="right")
    edges = np.unique([0, *cuts, len(costs)]).tolist()
    return [slice(*pair) for pair in pairwise(edges)]
