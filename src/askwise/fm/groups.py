"""Cutting the columns of a sparse matrix into groups, and those into pieces of work."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from askwise.fm.design import SOLVE_COST, Group, Piece
from askwise.fm.prior import Family
from askwise.numerics.arrays import Ints
from askwise.numerics.jit import jit
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import split

_CHUNK = 40_000  # entries in one piece of work: they stay in cache from the sums to the move


def make_groups(columns: Matrix, families: Sequence[Family]) -> list[Group]:
    """Each family's features in turn. `columns` has one row per feature."""
    edges = accumulate((len(family.covariates) for family in families), initial=0)
    spans = [slice(*pair) for pair in pairwise(edges)]
    return [Group(span, family, _levels(columns[span])) for span, family in zip(spans, families, strict=True)]


def _levels(columns: Matrix) -> list[list[Piece]]:
    costs = columns.counts() + SOLVE_COST
    level = np.zeros(len(columns), np.int32)
    # With the commonest first, the many rare features land on a few levels.
    _stack(
        np.argsort(-costs, kind="stable"),
        columns.starts,
        columns.index,
        np.zeros(columns.width, np.int32),
        level,
    )
    if not level.any():
        return [list(split(costs, _CHUNK))]
    order = np.argsort(level, kind="stable")
    levels = np.split(order, np.flatnonzero(np.diff(level[order])) + 1)
    return [[features[chunk] for chunk in split(costs[features], _CHUNK)] for features in levels]


def find_fields(columns: Matrix) -> Ints:
    """Each feature's group. A one-hot field is a group, and so are the columns between two such fields."""
    run = np.empty(len(columns), np.int32)
    _runs(columns.starts, columns.index, np.full(columns.width, -1, np.int32), run)
    counts = columns.counts()
    is_field = (np.bincount(run, counts > 0) > 1) & (np.bincount(run, counts) > 0.9 * columns.width)
    return np.cumsum(np.r_[False, is_field[1:] | is_field[:-1]])[run]


@jit
def _stack(order: Ints, starts: Ints, rows: Ints, height: Ints, level: Ints) -> None:
    """Put each feature just above all that share a row with it."""
    for k in order:
        for row in rows[starts[k] : starts[k + 1]]:
            level[k] = max(level[k], height[row])
        for row in rows[starts[k] : starts[k + 1]]:
            height[row] = level[k] + 1


@jit
def _runs(starts: Ints, rows: Ints, seen: Ints, run: Ints) -> None:
    """Number the longest runs of neighbouring features that share no row."""
    current = 0
    for k in range(len(run)):
        for row in rows[starts[k] : starts[k + 1]]:
            if seen[row] == current:
                current += 1
                break
        for row in rows[starts[k] : starts[k + 1]]:
            seen[row] = current
        run[k] = current
