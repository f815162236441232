"""Models, compared on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from askwise.data.reading import as_responses, listed
from askwise.data.responses import Responses
from askwise.errors import InputError, check_whole
from askwise.evaluation.metrics import measure
from askwise.models.catalogue import make_model
from askwise.models.contract import Progress, quiet, share_of

_TRAINING_SHARE = 0.8


def evaluate(
    data: Any,
    models: str | Sequence[str] = ("bias", "fm"),
    *,
    test: Any = None,
    level: float = 0.9,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = quiet,
) -> pl.DataFrame:
    """Fit each model on a random 80% of the answers, and measure it on the rest.

    Parameters
    ----------
    data
        `Responses`, or whatever `askwise.read` takes.
    models
        Names such as "bias", "fm" and "fm:5".
    test
        Answers to measure on. All of `data` is then fitted.
    level
        Of the intervals whose coverage is measured.

    Returns
    -------
    One row per model, with `rmse`, `mae`, `coverage` and `width` for numeric responses, and `log_loss`,
    `accuracy`, `auc` and `calibration_error` for binary ones.
    """
    check_whole("The seed", seed, 0)
    chosen = {name: make_model(name, seed=seed, threads=threads) for name in listed(models) or [""]}
    answers = as_responses(data).answered()
    train, held_out = split_rows(answers, seed) if test is None else (answers, as_responses(test).answered())
    if train.task == "binary" != held_out.task:
        raise InputError(
            f"{held_out.origin}: is numeric, but {train.origin} is binary. Read both the same way."
        )
    rows = []
    for done, (name, model) in enumerate(chosen.items()):
        model.fit(train, share_of(progress, done, len(chosen)))
        predicted = (column.to_numpy() for column in model.predict(held_out, level))
        rows.append(
            {"model": name, **measure(train.task, held_out.response, *predicted), "rows": len(held_out)}
        )
    return pl.DataFrame(rows)


def split_rows(answers: Responses, seed: int) -> tuple[Responses, Responses]:
    """Training rows and test rows."""
    if len(answers) < 10:
        raise InputError(f"{answers.origin}: has too few answers to hold some out. It needs at least 10.")
    order = np.random.default_rng(seed).permutation(len(answers))
    train, test = np.split(order, [int(_TRAINING_SHARE * len(answers))])
    return answers.take(train), replace(answers.take(test), origin=f"{answers.origin} (held out)")
