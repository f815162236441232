"""A calibration as a table of items, which `read_bank` takes back."""

import numpy as np
import polars as pl

from askwise.models.irt.calibration import Calibration
from askwise.numerics.arrays import Floats
from askwise.numerics.logistic import sigmoid


def item_columns(fitted: Calibration) -> pl.DataFrame:
    columns = _several(fitted) if fitted.dimensions else _one(fitted)
    table = pl.DataFrame({"item": fitted.items.names})
    for name, (value, variance) in columns.items():
        error = np.where((variance > 0) & ~np.isnan(value), np.sqrt(variance.clip(min=0)), np.nan)
        table = table.hstack([pl.Series(name, value + 0.0), pl.Series(f"{name}_se", error)])
    table = table.hstack(
        pl.DataFrame({"answers": fitted.counts.astype(int)} | fitted.estimates.fit)
    ).fill_nan(None)
    return table.with_columns(**{name: pl.lit(value) for name, value in _scale(fitted).items()})


def _one(fitted: Calibration) -> dict[str, tuple[Floats, Floats]]:
    items, covariances = fitted.estimates[:2]
    slopes, contrasts = np.where(items.slopes == 0, 1e-12, items.slopes), items.curve.contrasts
    difficulties, count = -items.intercepts @ contrasts.T / slopes, len(contrasts)
    columns = {"discrimination": (slopes[:, 0], covariances[:, 0, 0])}
    for k, difficulty in enumerate(difficulties.T):
        change = (
            np.column_stack([difficulty, np.tile(contrasts[k], (len(slopes), 1))]) / slopes
        )  # the delta method
        variance = np.einsum("jp,jpr,jr->j", change, covariances[:, : count + 1, : count + 1], change)
        name = "difficulty" if count == 1 else f"difficulty_{k + 1}"
        columns[name] = np.where(items.absent[:, k], np.nan, difficulty), variance
    if fitted.family == "3pl":
        guess = sigmoid(items.rest[-1])
        columns["guessing"] = guess, covariances[:, -1, -1] * (guess * (1 - guess)) ** 2
    return columns


def _several(fitted: Calibration) -> dict[str, tuple[Floats, Floats]]:
    items, covariances = fitted.estimates[:2]
    names = [*(f"discrimination_{name}" for name in fitted.dimensions), "intercept"]
    return {name: (items.values[:, at], covariances[:, at, at]) for at, name in enumerate(names)}


def _scale(fitted: Calibration) -> dict[str, str | float]:
    """What the whole bank shares, where a reader would not assume it."""
    mean, covariance = fitted.estimates.population
    scale: dict[str, str | float] = {"model": fitted.family}
    if fitted.coding.task != "binary":
        scale["levels"] = "|".join(repr(level).removesuffix(".0") for level in fitted.levels.tolist())
    if fitted.dimensions:
        if abs(correlations := covariance[np.tril_indices(len(mean), -1)]).max() > 1e-9:
            scale["correlations"] = "|".join(map(repr, correlations.tolist()))
    elif fitted.grid[1:3] != (0, 1):
        scale |= {"ability_mean": fitted.grid.mean, "ability_sd": fitted.grid.spread}
    return scale
