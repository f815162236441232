"""The covariance of a bank's estimates."""

from collections.abc import Iterator

import numpy as np

from askwise.irt.grid import Grid, Sheets, by_cell
from askwise.irt.marginal import Expectation, Marginal
from askwise.numerics.arrays import Floats, Ints, as_table, totals_by
from askwise.numerics.jit import jit

_MOST_VALUES, _MOST_WORK = 1500, 3e10  # for the whole matrix: free values, and people · values²
_LONG = 50  # answers a person, whose posteriors are then so narrow that two polynomials do
_NUDGE = 1e-5
_CELLS = 1 << 21  # of the dense scores that are held at once


def covariances(problem: Marginal, point: Floats, found: Expectation) -> tuple[Floats, Floats]:
    """Of each item's values, and the variances of the population's mean and spread."""
    size, (count, width) = int(problem.free.sum()), problem.by_item(point).shape
    if size > _MOST_VALUES or problem.people * size**2 > _MOST_WORK:
        drifts = problem.drifts(point)
        moves = drifts[:, :-2].reshape(-1, count, width)
        blocks = problem.inverse(_cross_products(problem, point, found), point)
        return blocks + np.einsum("djp,djr->jpr", moves, moves), (drifts[:, -2:] ** 2).sum(axis=0)
    # Where each of an item's `scores` belongs among the free values. Fixed ones share a last, spare place.
    place = np.where(problem.free, problem.free.cumsum() - 1, size)
    places = np.column_stack([problem.by_item(place), np.tile(place[-2:], (count, 1))]).astype(np.int32)
    information = _complete(problem, point, found, places, size) - _missing(
        problem, point, found, places, size
    )
    strengths, axes = np.linalg.eigh(information[:-1, :-1])
    whole = np.pad(axes / np.maximum(abs(strengths), 1e-6) @ axes.T, (0, 1))
    return whole[places[:, :-2, None], places[:, None, :-2]], np.diag(whole)[place[-2:]]


def _complete(problem: Marginal, point: Floats, found: Expectation, places: Ints, size: int) -> Floats:
    """The curvature if the abilities were known, by central differences of the gradient."""
    items, width = problem.split(point)[0], places.shape[1]
    counts = found.counts + problem.priors.imagined(items, problem.nodes)

    def gradient(nudge: Floats) -> Floats:
        moved = point + np.r_[np.tile(nudge[:-2], len(places)), nudge[-2:]]
        parts = [
            np.einsum("pkjq,kjq->jp", problem.scores(moved, at), counts[:, at]) for at in problem.pieces()
        ]
        return np.concatenate(parts)

    blocks, own = np.zeros((len(places), width, width)), np.arange(width - 2)
    for value in np.flatnonzero((places < size).any(axis=0)):
        nudge = _NUDGE * np.eye(width)[value]
        blocks[:, value] = (gradient(-nudge) - gradient(nudge)) / (2 * _NUDGE)
    blocks[:, own, own] += problem.priors.terms(items.values)[2]
    out = np.zeros((size + 1, size + 1))
    np.add.at(out, (places[:, :, None], places[:, None]), blocks)
    return out


def _missing(problem: Marginal, point: Floats, found: Expectation, places: Ints, size: int) -> Floats:
    """Louis's Σ Cov(a person's score), as the squares of its coefficients on orthonormal polynomials."""
    used, grid, logs = (places < size).any(axis=0), problem.split(point)[1], by_cell(found.logs)
    tables = [by_cell(scores) for scores in problem.scores(point)[used]]
    places = np.tile(places[:, used], (len(found.logs), 1)).T.copy()

    def squares(sheets: Sheets) -> Floats:
        degree = 2 if len(sheets.cells.index) > _LONG * len(sheets.cells) else 12
        out, dense = np.zeros((size + 1, size + 1)), np.empty((len(sheets.cells), size + 1), np.float32)
        for weights in _polynomials(sheets.posterior(logs, grid)[0], grid, degree):
            dense[:] = 0
            for table, own in zip(tables, places, strict=True):
                _scatter(sheets.cells.starts, sheets.cells.index, own, sheets.averages(weights, table), dense)
            out += dense.T @ dense
        return out

    step = _CELLS // (size + 1)
    parts = (
        Sheets(own.cells[at : at + step]) for own in problem.sheets for at in range(0, len(own.cells), step)
    )
    return sum(map(squares, parts), np.zeros(()))


def _polynomials(posterior: Floats, grid: Grid, degree: int) -> Iterator[Floats]:
    """Each person's posterior times its orthonormal polynomials from degree 1, by Stieltjes's recurrence."""
    nodes, root = grid.standard.astype(np.float32), np.sqrt(posterior)
    before, now, norm = 0 * root, root, np.zeros((len(root), 1), np.float32)
    for _ in range(degree):
        following = (nodes - np.einsum("pq,pq,q->p", now, now, nodes)[:, None]) * now - norm * before
        norm = np.sqrt(np.einsum("pq,pq->p", following, following))[:, None] + np.float32(1e-6)
        before, now = now, following / norm
        yield as_table(root * now)


def _cross_products(problem: Marginal, point: Floats, found: Expectation) -> Floats:
    """Each item's information alone: Σ over its answers of the mean score's outer product."""
    (items, grid), logs = problem.split(point), by_cell(found.logs)
    count, width = items.values.shape
    imagined, tables = (
        problem.priors.imagined(items, problem.nodes),
        np.zeros((width, *logs.shape), np.float32),
    )
    out = np.zeros((count, width, width))
    for some in problem.pieces():
        scores = tables.reshape(width, *found.logs.shape)[:, :, some] = problem.scores(point, some)[:-2]
        out[some] = np.einsum("pkjq,rkjq,kjq->jpr", scores, scores, imagined[:, some])

    def products(sheets: Sheets) -> Floats:
        posterior, item = sheets.posterior(logs, grid)[0], (sheets.cells.index % count).astype(np.intp)
        means, own = [sheets.averages(posterior, table) for table in tables], np.zeros_like(out)
        for p, r in zip(*np.tril_indices(width), strict=True):
            own[:, p, r] = own[:, r, p] = totals_by(item, means[p] * means[r] / sheets.cells.values, count)
        return own

    return sum(problem.apply(products, problem.sheets), out)


@jit
def _scatter(starts: Ints, cells: Ints, places: Ints, values: Floats, out: Floats) -> None:
    for person in range(len(out)):
        row = out[person]
        for p in range(
            np.uintp(starts[person]), np.uintp(starts[person + 1])
        ):  # unsigned, to skip sign tests
            row[np.uintp(places[np.uintp(cells[p])])] += values[p]
