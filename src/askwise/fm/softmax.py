"""More than two classes, with a machine for each.

Given the other scores, one class against the rest is a logit with the offset −log Σ exp(the other scores).
The machines therefore take turns, one pass each.
"""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from askwise.fm.design import Examples
from askwise.fm.likelihoods import Logit
from askwise.fm.problem import Problem
from askwise.fm.state import Fit, Pass
from askwise.numerics.arrays import Floats, totals_by


def against_the_rest(examples: Examples, scores: Floats, code: int) -> Examples:
    """`scores` has a row for each class."""
    others = np.delete(scores, code, axis=0)
    top = others.max(axis=0)
    offset = -top - np.log(np.exp(others - top).sum(axis=0))
    return examples._replace(
        response=(examples.response == code).astype(np.float32), offset=offset.astype(np.float32)
    )


def fit_softmax(problem: Problem, classes: int) -> list[Fit]:
    problem.check_size(classes)
    examples, last = problem.examples, dict[int, Pass]()
    shares = totals_by(examples.response.astype(int), examples.weight, classes) + 0.5
    scores = np.log(shares / shares.mean(), dtype=np.float32)[:, None].repeat(len(examples.matrix), axis=1)

    def turns(code: int) -> Iterator[None]:
        own = against_the_rest(examples, scores, code)
        for step in problem.passes_on_rows(own, Logit(), code):
            last[code], scores[code] = step, problem.scores(examples.matrix, step.point())
            yield
            own.offset[:] = against_the_rest(examples, scores, code).offset

    for _ in zip_longest(*map(turns, range(classes))):
        pass
    return [last[code].fit() for code in range(classes)]
