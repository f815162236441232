"""Predictions for the rows of a table."""

import numpy as np
import polars as pl

from askwise.beliefs.observations import half_width
from askwise.data.responses import Responses
from askwise.irt.curves import Curve
from askwise.models.contract import probability_column
from askwise.models.irt.calibration import Calibration
from askwise.models.newcomers import find_ids
from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import FINE_RULE, gauss_hermite
from askwise.numerics.threads import Map

_CHUNK = 20_000
_NARROW, _COARSE_RULE = 0.5, gauss_hermite(7)  # a variance, and a rule that is enough below it


def predict(fitted: Calibration, rows: Responses, level: float, apply: Map) -> pl.DataFrame:
    levels, binary = fitted.levels, fitted.coding.task == "binary"
    names = ["prediction", "lower", "upper", *([] if binary else map(probability_column, levels))]
    out = np.empty((len(names), len(rows)))
    if len(rows):
        _fill(fitted, rows, level, out, apply)
    return pl.DataFrame(dict(zip(names, out, strict=True)))


def _fill(fitted: Calibration, rows: Responses, level: float, out: Floats, apply: Map) -> None:
    items, covariances, population, people, *_ = fitted.estimates
    person_codes, item_codes = find_ids(rows, fitted.people, fitted.items)
    # The code −1 finds a newcomer at the end of each: the population, or a usual item with the bank's spread.
    mean, covariance = (np.r_[known, [new]] for known, new in zip(people, population, strict=True))
    usual = np.median if items.absent.any() else np.mean
    size, values = items.dimensions, np.r_[items.values, [usual(items.values, axis=0)]]
    spread = np.cov(items.values[:, : size + 1].T, bias=True)
    doubts = np.r_[covariances[:, : size + 1, : size + 1], [spread]]

    def fill(start: int) -> None:
        some = slice(start, start + _CHUNK)
        person, item, own = (
            person_codes[rows.person.codes[some]],
            item_codes[rows.item.codes[some]],
            out[:, some],
        )
        slopes, rest, point = (
            values[item, :size],
            values[item, size:].T,
            np.pad(mean[person], [(0, 0), (0, 1)], constant_values=1),
        )
        score, variance = (
            np.vecdot(slopes, point[:, :-1]),
            np.einsum("rd,rde,re->r", slopes, covariance[person], slopes),
        )
        doubt = np.einsum("rd,rde,re->r", point, doubts[item], point)
        shares = _averaged(items.curve, score, variance + doubt * (item < 0), rest)
        own[0] = sum(share * value for share, value in zip(shares, fitted.levels, strict=True))
        if len(own) == 3:
            reach = half_width(variance + doubt, level)
            own[0] = own[0].clip(1e-6, 1 - 1e-6)
            ends = [items.curve.shares(score + side, rest)[1] for side in (-reach, reach)]
        else:
            own[3:], below = shares, shares[:-1].cumsum(axis=0)
            ends = [fitted.levels[(below < (1 + side) / 2).sum(axis=0)] for side in (-level, level)]
        own[1], own[2] = np.minimum(ends[0], own[0]), np.maximum(ends[1], own[0])

    apply(fill, range(0, len(rows), _CHUNK))


def _averaged(curve: Curve, mean: Floats, variance: Floats, rest: Floats) -> Floats:
    out = np.empty((len(curve.contrasts) + 1, len(mean)))
    for rows, rule in (variance < _NARROW, _COARSE_RULE), (variance >= _NARROW, FINE_RULE):
        centre, spread, own = mean[rows], np.sqrt(variance[rows].clip(min=0)), rest[:, rows]
        out[:, rows] = sum(
            weight * curve.shares(centre + node * spread, own) for node, weight in zip(*rule, strict=True)
        )
    return out
