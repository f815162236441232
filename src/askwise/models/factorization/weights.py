"""How much each answer counts.

Twice the weight on every row, or every rating listed twice, is no more evidence. Taken as counts, either
would pass for answers with no noise.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from askwise.data.responses import Responses

_SAMPLE = 20_000  # rows, of whole people, in which repeats are counted
_FEW = 0.1  # of the distinct ratings


def weight_unit(answers: Responses) -> float:
    """What a row of weight 1 counts for. Weights then add up to Kish's effective number of rows."""
    weight = np.ones(1) if answers.weight is None else answers.weight
    return float(weight.sum() / np.square(weight).sum()) / _copies(answers)


def _copies(answers: Responses) -> int:
    """How often nearly every rating is listed. A right/wrong answer that repeats is another attempt."""
    if answers.task == "binary":
        return 1
    people = -(-len(answers.person.vocabulary) * _SAMPLE // len(answers))
    rows = np.flatnonzero(answers.person.codes < people)
    keys = [pl.Series(own[rows]) for own in (answers.person.codes, answers.item.codes, answers.response)]
    keys += [cells.gather(rows) for cells in answers.context.cells] if answers.context is not None else []
    frame = pl.DataFrame({str(at): key for at, key in enumerate(keys)})
    return int(np.quantile(frame.group_by(frame.columns).len()["len"].to_numpy(), _FEW, method="lower"))


def scaled(answers: Responses, unit: float) -> Responses:
    if unit == 1:
        return answers
    weight = np.ones(len(answers)) if answers.weight is None else answers.weight
    return replace(answers, weight=unit * weight)
