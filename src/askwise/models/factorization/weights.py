"""How much each answer counts.

Twice the weight on every row, or every rating listed twice, is no more evidence. Taken as counts, either
would pass for answers with no noise. So weights are scaled to add up to Kish's effective number of rows.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from askwise.data.responses import Responses

_SAMPLE = 20_000  # rows, of whole people, in which repeats are counted
_NEARLY_ALL = 0.97


def weight_unit(answers: Responses) -> float:
    """What a row of weight 1 counts for. A right/wrong answer that repeats is another attempt."""
    weight = np.ones(1) if answers.weight is None else answers.weight
    unit = weight.sum() / np.square(weight).sum()
    if answers.task == "binary":
        return float(unit)
    people = -(-len(answers.person.vocabulary) * _SAMPLE // len(answers))
    rows = np.flatnonzero(answers.person.codes < people)
    keys = [
        pl.Series(values[rows]) for values in (answers.person.codes, answers.item.codes, answers.response)
    ]
    keys += [cells.gather(rows) for cells in answers.context.cells] if answers.context is not None else []
    weight = np.ones(len(rows)) if answers.weight is None else answers.weight[rows]
    frame = pl.DataFrame({str(at): key for at, key in enumerate(keys)})
    merged = frame.with_columns(weight=weight).group_by(frame.columns, maintain_order=True).sum()["weight"]
    distinct = np.square(weight).sum() / np.square(merged.to_numpy()).sum()
    return float(unit * (1 if distinct > _NEARLY_ALL else distinct))


def scaled(answers: Responses, unit: float) -> Responses:
    if unit == 1:
        return answers
    return replace(
        answers, weight=unit * (np.ones(len(answers)) if answers.weight is None else answers.weight)
    )
