"""One run: iterate, print libFM's lines, and write its files."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.data.libfm import write_weights
from askwise.data.writing import replacing
from askwise.errors import InputError
from askwise.fm.likelihoods import Likelihood, Logit, Normal, standard_scale
from askwise.fm.limits import WORKING_COPIES, check_size
from askwise.fm.ordinal import Probit
from askwise.fm.problem import Plan, Problem
from askwise.fm.scores import point_scores
from askwise.fm.settings import Settings
from askwise.fm.start import Terms
from askwise.fm.sweep import check_finite
from askwise.libfm import points
from askwise.libfm.flags import Flags
from askwise.libfm.inputs import Inputs
from askwise.numerics.arrays import Floats, as_table
from askwise.numerics.logistic import sigmoid
from askwise.numerics.normal import below
from askwise.numerics.threads import Map, workers


class Scores(NamedTuple):
    train: Floats
    test: Floats


def run(flags: Flags, show: Callable[[str], None]) -> None:
    inputs = Inputs.read(flags)
    train, test = inputs.train.response, inputs.test.response
    descends, measure = flags.method in ("sgd", "sgda"), "rmse" if flags.task == "r" else "accuracy"
    likelihood: Likelihood = Normal(1.0) if flags.task == "r" else Logit() if descends else Probit()
    link = sigmoid if descends else below
    respond = (lambda scores: scores.clip(train.min(), train.max())) if flags.task == "r" else link
    log, total, began = [], np.zeros(len(test)), time.perf_counter()
    with workers(flags.threads) as apply:
        passes = (_sample if flags.method == "mcmc" else _optimise)(flags, inputs, likelihood, apply)
        for count, scores in enumerate(passes, 1):
            check_finite(scores.train)
            if not np.isfinite(scores.test).all():
                raise InputError(f"{flags.test}: has values too large to be scored. Check their units.")
            predictions = respond(scores.test)
            if flags.method == "mcmc":
                total += predictions
                predictions = total / count
            fitted, tested = (
                _measures(flags, train, respond(scores.train)),
                _measures(flags, test, predictions),
            )
            line = f"Train={fitted[measure]:g}\tTest={tested[measure]:g}"
            if flags.iter:
                ending = f"\tTest(ll)={tested['ll']:g}" if "ll" in tested and not descends else ""
                show(f"#Iter={count - 1:3d}\t{line}{ending}")
            log.append(
                tested | {f"{measure}_train": fitted[measure], "time_learn": time.perf_counter() - began}
            )
            began = time.perf_counter()
    if descends or not flags.iter:
        show(f"Final\t{line}")
    _write(flags.out, "".join(f"{value:g}\n" for value in predictions.tolist()))
    _write(flags.rlog, pl.DataFrame(log).write_csv(separator="\t"))


def _sample(flags: Flags, inputs: Inputs, likelihood: Likelihood, apply: Map) -> Iterator[Scores]:
    train, (intercept, biases, rank) = inputs.train, flags.dim
    centre, unit = (0.0, 1.0)
    if flags.task == "r":
        centre, unit = standard_scale(train.response.astype(float), None)
        centre, unit = (centre, unit) if intercept else (0, float(np.hypot(centre, unit)))
        likelihood = Normal()
    terms = Terms(rank, bool(intercept), bool(biases), flags.init_stdev)
    plan = Plan(terms, "mcmc", Settings(flags.seed, flags.iter), inputs.groups)
    problem = Problem(train._replace(response=(train.response - centre) / unit), plan, apply)
    matrices = problem.encode(train.matrix), problem.encode(inputs.test.matrix)
    for step in problem.passes(likelihood):
        if step.drawn:
            point = step.point()
            yield Scores(*(centre + unit * problem.scores(matrix, point) for matrix in matrices))


def _optimise(flags: Flags, inputs: Inputs, likelihood: Likelihood, apply: Map) -> Iterator[Scores]:
    check_size(flags.dim[2], inputs.train.matrix.width, WORKING_COPIES if flags.method == "als" else 1)
    theta = points.first_point(flags, inputs.train.matrix.width)
    inputs = inputs.widened(len(theta) - 1)
    groups = np.zeros(len(theta) - 1, np.int32) if inputs.groups is None else inputs.groups
    train, test = points.with_constant(inputs.train), points.with_constant(inputs.test)
    problem = flags, train, likelihood, groups, theta
    if not flags.iter:
        passes = iter([as_table(theta)])
    elif flags.method == "als":
        passes = points.als(*problem, apply)
    elif inputs.validation:
        passes = points.sgda(*problem, points.with_constant(inputs.validation))
    else:
        passes = points.sgd(*problem)
    for theta in passes:
        yield Scores(point_scores(train.matrix, theta), point_scores(test.matrix, theta))
    if flags.save_model:
        write_weights(flags.save_model, points.as_weights(flags, theta))


def _measures(flags: Flags, targets: Floats, predictions: Floats) -> dict[str, float]:
    errors = abs(targets - predictions.astype(float))
    if flags.task == "r":
        return {"rmse": float(np.square(errors).mean()) ** 0.5, "mae": float(errors.mean())}
    # libFM's log loss is to the base 10, of chances kept within 0.01 of the ends.
    return {
        "accuracy": float((errors < 0.5).mean()),
        "ll": float(-np.log10(1 - errors.clip(0.01, 0.99)).mean()),
    }


def _write(path: Path | None, text: str) -> None:
    if path:
        with replacing(path) as file:
            file.write(text.encode())
