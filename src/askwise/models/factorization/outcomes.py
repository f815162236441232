"""Each kind of response as the engine sees it, through a likelihood, and as beliefs do."""

from dataclasses import replace

import numpy as np

from askwise.beliefs.graded import Graded, ProbitRightWrong
from askwise.beliefs.observations import Rating, RightWrong
from askwise.data.responses import Responses
from askwise.errors import InputError
from askwise.fm.likelihoods import Likelihood, Logit, Normal, standard_scale
from askwise.fm.ordinal import Ordinal, Probit
from askwise.numerics.arrays import Floats, totals_by

Outcome = Rating | RightWrong | Graded
# By the task and the link. A task's first link is its default.
OUTCOMES: dict[tuple[str, str], type[Outcome]] = {
    ("numeric", "identity"): Rating,
    ("binary", "logit"): RightWrong,
    ("binary", "probit"): ProbitRightWrong,
    ("ordinal", "probit"): Graded,
}


def task_and_link(outcome: Outcome) -> tuple[str, str]:
    return next(key for key, kind in OUTCOMES.items() if type(outcome) is kind)


def outcome_kind(task: str, link: str | None) -> type[Outcome]:
    links = [own for kind, own in OUTCOMES if kind == task]
    if link not in (None, *links):
        raise InputError(f"The link for {task} responses is {' or '.join(links)}, not {link!r}.")
    return OUTCOMES[task, link or links[0]]


def first_outcome(answers: Responses, link: str | None) -> Outcome:
    """Before the fit."""
    kind, values = outcome_kind(answers.task, link), answers.response
    answers.check_varied()
    if issubclass(kind, RightWrong):
        return kind(answers.positive_from)
    if kind is Graded:
        levels, codes = np.unique(values, return_inverse=True)
        return Graded(
            levels.tolist(), Ordinal.of(totals_by(codes, answers.weight, len(levels))).cuts.tolist()
        )
    low, high = float(values.min()), float(values.max())
    # An extreme that recurs is the end of a scale. One that does not is just the largest so far.
    recur = all(np.count_nonzero(values == end) > 1 for end in (low, high))
    bounded = recur or (low.is_integer() and high.is_integer())
    return Rating(*standard_scale(values, answers.weight), Normal().noise, low, high, bounded)


def for_engine(outcome: Outcome, values: Floats) -> tuple[Likelihood, Floats]:
    """The likelihood, and the responses that it takes."""
    if isinstance(outcome, Rating):
        scaled = np.multiply(values - outcome.centre, 1 / outcome.unit, dtype=float)
        return Normal(outcome.noise), scaled.astype(np.float32)
    if isinstance(outcome, Graded):
        codes = outcome.codes(values).astype(np.float32)
        return Ordinal(np.array(outcome.cuts)), codes
    return Probit() if isinstance(outcome, ProbitRightWrong) else Logit(), values.astype(np.float32)


def learned(outcome: Outcome, likelihood: Likelihood) -> Outcome:
    if isinstance(outcome, Rating) and isinstance(likelihood, Normal):
        return replace(outcome, noise=float(likelihood.noise))
    if isinstance(outcome, Graded) and isinstance(likelihood, Ordinal):
        return replace(outcome, cuts=likelihood.cuts.tolist())
    return outcome
