"""People's abilities, from their answers to a calibrated bank."""

import numpy as np

from askwise.beliefs.gaussian import Bank, GaussianBelief
from askwise.data.responses import Responses
from askwise.errors import InputError
from askwise.irt.abilities import METHODS, abilities
from askwise.irt.dimensions import place_people
from askwise.models.irt.calibration import Calibration
from askwise.models.irt.training import as_answers, as_sheets, check_plain
from askwise.models.scores import Scores, expected_scores
from askwise.numerics.threads import Map


def score(fitted: Calibration, answers: Responses, method: str, apply: Map) -> Scores:
    """The model knows every item of these answers."""
    check_plain(answers)
    if method not in (methods := METHODS[:1] if fitted.dimensions else METHODS):
        raise InputError(f"This model scores people by {', '.join(methods)}, not by {method!r}.")
    items, codes = fitted.estimates.items, fitted.items.find(answers.item.vocabulary.names)
    if not fitted.dimensions:
        sheets = as_sheets(answers, answers.item.codes, len(codes), fitted.levels)
        expected, ability = abilities(sheets, items, codes, fitted.levels, fitted.grid, method, apply)
        return {"expected_score": expected, "ability": ability}
    assert isinstance(fitted.bank, Bank)
    mean, covariance = place_people(
        as_answers(answers), items.take(codes), fitted.estimates.population, apply
    )
    each = np.array([mean.T, np.sqrt(np.diagonal(covariance, axis1=1, axis2=2).T)])
    scores = expected_scores(GaussianBelief(fitted.bank, mean, covariance), apply)
    return scores | {f"ability_{name}": each[:, at] for at, name in enumerate(fitted.dimensions)}
