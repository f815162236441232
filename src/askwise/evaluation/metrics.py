"""How far predictions are from responses."""

import numpy as np

from askwise.data.values import Task
from askwise.numerics.arrays import Floats

_BINS = 10


def losses(task: Task, response: Floats, prediction: Floats) -> Floats:
    """Each row's log loss if binary, and squared error if numeric."""
    if task == "binary":
        return -np.log(np.where(response == 1, prediction, 1 - prediction))
    return (response - prediction) ** 2


def measure(
    task: Task, response: Floats, prediction: Floats, lower: Floats, upper: Floats
) -> dict[str, float | None]:
    loss = float(losses(task, response, prediction).mean())
    if task == "binary":
        return {
            "log_loss": loss,
            "accuracy": float(((prediction > 0.5) == response).mean()),
            "auc": auc(response, prediction),
            "calibration_error": calibration_error(response, prediction),
        }
    return {
        "rmse": loss**0.5,
        "mae": float(abs(response - prediction).mean()),
        "coverage": float(((lower <= response) & (response <= upper)).mean()),
        "width": float((upper - lower).mean()),
    }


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
