"""Models, compared on held-out rows."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from askwise.data.practice import as_practice
from askwise.data.reading import as_more, as_responses, listed
from askwise.data.responses import Responses
from askwise.errors import InputError, check_whole, counted
from askwise.evaluation.metrics import measure, standard_errors
from askwise.models.catalogue import make_models
from askwise.models.contract import Progress, quiet, share_of
from askwise.numerics.arrays import Ints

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
    **settings: Any,
) -> pl.DataFrame:
    """Fit each model on a random 80% of the answers, and measure it on the rest.

    With a tracer among the models, whole people are held out, and three measures get a standard error.

    Parameters
    ----------
    data
        `Responses`, or whatever `askwise.read` takes.
    models
        Names such as "bias", "fm", "fm:5", "mcmc" and "2pl".
    test
        Answers to measure on. All of `data` is then fitted.
    level
        Of the intervals whose coverage is measured.
    settings
        Keywords of `Factorization` and `IRT`, for every model that has them and whose name does not fix them.

    Returns
    -------
    One row per model, with `rmse`, `mae`, `coverage` and `width` for numeric responses, and `log_loss`,
    `accuracy`, `auc`, `average_precision` and `calibration_error` for binary ones. Ordinal responses get
    those of numeric ones, and `log_loss`. Each test row counts once, whatever its weight.
    """
    check_whole("The seed", seed, 0)
    chosen = make_models(listed(models) or [""], seed=seed, threads=threads, **settings)
    answers = as_responses(data, any(model.takes_levels for model in chosen.values())).answered()
    traces = any(model.traces for model in chosen.values())
    split = split_people if traces else split_rows
    train, held_out = split(answers, seed) if test is None else (answers, _like(answers, test))
    counted_rows: slice | Ints = slice(None)
    response = held_out.response
    if traces:  # an answer that is written once for each skill counts once
        practice = as_practice(held_out)
        order = practice.row.argsort()
        counted_rows, response = practice.row[order], practice.response[order]
    person = held_out.person.codes[counted_rows]
    if not traces and train.context is None and (repeats := _repeats(train, held_out)):
        logging.getLogger(__name__).warning(
            f"{counted(repeats, 'test row')} of {len(held_out):,} repeat a person and item from training, "
            "so these figures flatter predictions for new pairs. Remove any duplicates."
        )
    rows = []
    for done, (name, model) in enumerate(chosen.items()):
        model.fit(train, share_of(progress, done, len(chosen)))
        predicted = model.predict(held_out, level)[counted_rows]
        measures = measure(train.task, response, predicted)
        measures |= standard_errors(response, predicted["prediction"].to_numpy(), person) if traces else {}
        rows.append({"model": name, **measures, "rows": len(response)})
    return pl.DataFrame(rows)


def _like(train: Responses, test: Any) -> Responses:
    if not isinstance(test, Responses):
        test = as_more(test, train.roles, train.context_names, train.coding)
    if (test.task == "binary", test.positive_from) != (train.task == "binary", train.positive_from):
        raise InputError(
            f"{test.origin}: read the test answers the same way as the others, "
            f"with task={train.task!r} and positive_from={train.positive_from!r}."
        )
    return replace(
        test.answered(),
        attributes={role: own for role, own in test.attributes.items() if role in train.attributes},
    )


def _repeats(train: Responses, test: Responses) -> int:
    person = train.person.vocabulary.find(test.person.vocabulary.names)[test.person.codes]
    item = train.item.vocabulary.find(test.item.vocabulary.names)[test.item.codes]
    size = np.int64(len(train.item.vocabulary))
    known = np.sort(train.person.codes * size + train.item.codes)
    pairs = np.sort((person * size + item)[(person >= 0) & (item >= 0)])
    return int(np.count_nonzero(known.take(known.searchsorted(pairs), mode="clip") == pairs))


def split_rows(answers: Responses, seed: int) -> tuple[Responses, Responses]:
    """Training rows and test rows."""
    if len(answers) < 10:
        raise InputError(f"{answers.origin}: has too few answers to hold some out. It needs at least 10.")
    order = np.random.default_rng(seed).permutation(len(answers))
    train, test = np.split(order, [int(_TRAINING_SHARE * len(answers))])
    return answers.take(train), replace(answers.take(test), origin=f"{answers.origin} (held out)")


def split_people(answers: Responses, seed: int) -> tuple[Responses, Responses]:
    """Each keeps the order of the rows."""
    if (count := len(answers.person.vocabulary)) < 5:
        raise InputError(f"{answers.origin}: has too few people to hold some out. It needs at least 5.")
    kept = (np.random.default_rng(seed).permutation(count) < int(_TRAINING_SHARE * count))[
        answers.person.codes
    ]
    test = replace(answers.take(np.flatnonzero(~kept)), origin=f"{answers.origin} (held out)")
    return answers.take(np.flatnonzero(kept)), test
