"""What a comparison of policies found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askwise.data.responses import Responses
from askwise.data.values import Task
from askwise.evaluation.replay import Trace
from askwise.numerics.arrays import Floats, Ints

_SAME_RATE = 0.01  # of failures, within which the lower error decides


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `askwise.compare`.

    Attributes
    ----------
    curves
        One row per policy and number of questions: the `error` on held-out items and its
        `standard_error`; its `difference` from random and the `paired_standard_error` of that; and the
        `failure_rate` so far, which is null for ratings. Every person weighs the same.
    results
        The last row of each policy's curve, with `questions_to_match_random`: the fewest after which its
        error is no more than random's at the end, or null if it never is; and how far it is
        `behind_best`, with the paired `behind_best_standard_error`.
    choice
        The median number of items that a person could be asked.
    exhausted
        The share of people who were asked all that they could be. They keep their last error.
    """

    origin: str
    task: Task
    people: int
    items: int
    folds: int
    questions: int
    batch: int
    skips: bool
    choice: float
    exhausted: float
    curves: pl.DataFrame
    results: pl.DataFrame

    @property
    def metric(self) -> str:
        return "log loss" if self.task == "binary" else "RMSE"

    @property
    def frontier(self) -> pl.DataFrame:
        """The results that no other policy beats on both failures and error, the kindest first."""
        ordered = self.results.sort("failure_rate", "error")
        return ordered.filter(pl.col("error") < pl.col("error").cum_min().shift(fill_value=np.inf))

    @property
    def recommended(self) -> dict[str, Any]:
        """The kindest result whose error is within two paired standard errors of the lowest."""
        close = self.frontier.filter(pl.col("behind_best") <= 2 * pl.col("behind_best_standard_error"))
        return close.filter(pl.col("failure_rate") < pl.col("failure_rate").min() + _SAME_RATE).row(
            -1, named=True
        )

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        facts = vars(self) | {"metric": self.metric, "recommended": self.recommended["policy"]}
        return {
            name: value.to_dicts() if isinstance(value, pl.DataFrame) else value
            for name, value in facts.items()
        }


def summarise(
    answers: Responses,
    traces: dict[str, Trace],
    choices: Ints,
    folds: int,
    batch: int = 1,
    skips: bool = False,
) -> Comparison:
    """`choices` counts the items that each interviewed person could be asked."""
    questions = min(traces["random"].responses.shape[1], int(choices.max()))
    yardstick = _error(answers.task, traces["random"].loss[:, : questions + 1])
    ends = [_error(answers.task, trace.loss[:, [questions]]) for trace in traces.values()]
    best = min(ends, key=lambda end: end[0][0])
    curves, results = [], []
    for name, (loss, responses) in traces.items():
        error, influence = _error(answers.task, loss[:, : questions + 1])
        failed, asked = (
            (cells[:, :questions].sum(axis=0).cumsum()) for cells in (responses == 0, ~np.isnan(responses))
        )
        curve = pl.DataFrame(
            {
                "policy": name,
                "questions": np.arange(questions + 1),
                "error": error,
                "standard_error": _standard_error(influence),
                "difference": error - yardstick[0],
                "paired_standard_error": _standard_error(influence - yardstick[1]),
                "failure_rate": np.r_[np.nan, failed / asked.clip(min=1)]
                if answers.task == "binary"
                else np.nan,
            }
        ).fill_nan(None)
        matched = 1 + np.flatnonzero(error[1:] <= yardstick[0][-1])
        needed = questions if name == "random" else int(matched[0]) if len(matched) else None
        curves.append(curve)
        standing = {
            "questions_to_match_random": pl.lit(needed, pl.Int64),
            "behind_best": max(error[-1] - best[0][0], 0.0),
            "behind_best_standard_error": _standard_error(influence[:, -1:] - best[1])[0] + 1e-12,
        }
        results.append(curve.tail(1).with_columns(**standing))
    return Comparison(
        origin=answers.origin,
        task=answers.task,
        people=len(choices),
        items=len(answers.item.vocabulary),
        folds=folds,
        questions=questions,
        batch=batch,
        skips=skips,
        choice=float(np.median(choices)),
        exhausted=float((choices <= questions).mean()),
        curves=pl.concat(curves),
        results=pl.concat(results),
    )


def _error(task: Task, loss: Floats) -> tuple[Floats, Floats]:
    """The error at each length, and each person's influence on it: by the delta method, for a root."""
    mean = loss.mean(axis=0)
    return (
        (mean, loss) if task == "binary" else (np.sqrt(mean), loss / (2 * np.sqrt(np.maximum(mean, 1e-300))))
    )


def _standard_error(influence: Floats) -> Floats:
    return influence.std(axis=0, ddof=1) / np.sqrt(len(influence))
