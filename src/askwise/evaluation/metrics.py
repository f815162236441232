"""How far predictions are from responses."""

import numpy as np
import polars as pl

from askwise.data.values import Task
from askwise.models.contract import probability_column
from askwise.numerics.arrays import Floats, Ints

_BINS, _GROUPS = 10, 20
_LEAST_CHANCE = 1e-6


def losses(task: Task, response: Floats, prediction: Floats) -> Floats:
    """Each row's log loss if binary, and squared error if numeric."""
    if task == "binary":
        return -np.log(np.where(response == 1, prediction, 1 - prediction))
    return (response - prediction) ** 2


def measure(task: Task, response: Floats, predicted: pl.DataFrame) -> dict[str, float | None]:
    """Of what `Model.predict` gave."""
    prediction, lower, upper = (column.to_numpy() for column in predicted[:, :3])
    loss = float(losses(task, response, prediction).mean())
    if task == "binary":
        return {
            "log_loss": loss,
            "accuracy": float(((prediction > 0.5) == response).mean()),
            "auc": auc(response, prediction),
            "average_precision": average_precision(response, prediction),
            "calibration_error": calibration_error(response, prediction),
        }
    intervals = not predicted["lower"].has_nulls()
    return {
        "rmse": loss**0.5,
        "mae": float(abs(response - prediction).mean()),
        "coverage": float(((lower <= response) & (response <= upper)).mean()) if intervals else None,
        "width": float((upper - lower).mean()) if intervals else None,
    } | ({"log_loss": _level_loss(response, predicted)} if task == "ordinal" else {})


def standard_errors(response: Floats, prediction: Floats, person: Ints) -> dict[str, float | None]:
    """By leaving out each of some groups of people in turn, since one person's answers hang together."""
    group, values = person % _GROUPS, []
    for kept in (group != left for left in np.unique(group)):
        own = response[kept], prediction[kept]
        values.append(
            [losses("binary", *own).mean(), auc(*own), calibration_error(*own)] if kept.any() else [None] * 3
        )
    errors = np.array(values, float).std(axis=0) * np.sqrt(len(values) - 1)
    names = "log_loss_se", "auc_se", "calibration_error_se"
    return {
        name: None if np.isnan(error) else float(error) for name, error in zip(names, errors, strict=True)
    }


def _level_loss(response: Floats, predicted: pl.DataFrame) -> float:
    chance = np.full(len(response), _LEAST_CHANCE)  # of a level that training lacks
    for level in np.unique(response):
        if (name := probability_column(level)) in predicted.columns:
            chance = np.where(response == level, predicted[name].to_numpy().clip(min=_LEAST_CHANCE), chance)
    return float(-np.log(chance).mean())


def average_precision(response: Floats, prediction: Floats) -> float | None:
    """Over the right answers: the share of right ones among those predicted at least as high."""
    right, every = np.sort(prediction[response == 1]), np.sort(prediction)
    above = [len(among) - among.searchsorted(right) for among in (right, every)]
    return float((above[0] / above[1]).mean()) if len(right) else None


def auc(response: Floats, prediction: Floats) -> float | None:
    """The chance that a right answer was predicted above a wrong one, with ties as half."""
    right, wrong = np.sort(prediction[response == 1]), np.sort(prediction[response == 0])
    if not (len(right) and len(wrong)):
        return None
    below = wrong.searchsorted(right, "left") + wrong.searchsorted(right, "right")
    return float(below.mean() / 2 / len(wrong))


def calibration_error(response: Floats, prediction: Floats) -> float:
    """The mean gap between predicted and actual success rates, in ten equal bands of the prediction."""
    gaps = np.bincount((prediction * _BINS).astype(int), response - prediction)
    return float(abs(gaps).sum() / len(response))
