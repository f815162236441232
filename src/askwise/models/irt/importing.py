"""A calibration from a table of items."""

import logging
from typing import Any

import numpy as np

from askwise.data.bank import Parameters, read_parameters
from askwise.data.ids import Vocabulary
from askwise.data.table import Table, load_table
from askwise.data.values import MOST_LEVELS, Coding
from askwise.errors import InputError, counted
from askwise.irt.calibrate import Estimates, Gaussians
from askwise.irt.curves import Cumulative, Curve, Items, without
from askwise.models.irt.calibration import Calibration
from askwise.models.irt.families import FAMILIES, family_name
from askwise.models.screening import NEVER_ANSWERED, REVERSED, report_flags
from askwise.numerics.arrays import Bools, Floats

_FARTHEST, _STEEPEST = 10, 1000  # a bank's usual difficulty, and any slope, on a scale of logits


def import_bank(source: Any, model: str | None, encoding: str, usual: str = "") -> Calibration:
    """The kind is `model`, or what the table says, or else `usual`."""
    table = load_table(source, None, encoding)
    given = read_parameters(table)
    family, levels = _family(table, given, model or given.shared.get("model") or usual), _levels(table, given)
    kept = ~np.isnan(given.places).all(axis=1) | (np.array(given.flags) == "")
    values = _values(table, given, family, curve := FAMILIES[family].curve(levels), kept)[kept]
    size, ids = len(given.dimensions) or 1, Vocabulary([given.ids.names[row] for row in np.flatnonzero(kept)])
    flags = {
        name: REVERSED for name, slope in zip(ids.names, values[:, 0], strict=True) if size == 1 and slope < 0
    }
    flags |= {
        name: flag if own else NEVER_ANSWERED
        for name, flag, own in zip(given.ids.names, given.flags, kept, strict=True)
        if flag
    }
    kind = "intercepts" if given.are_intercepts else "difficulties"
    report_flags(table.origin, flags)
    logging.getLogger(__name__).info(
        f"{table.origin}: {counted(len(ids), 'item')} of the {family} model, by {kind}."
    )
    nobody = Gaussians(np.zeros((0, size)), np.zeros((0, size, size)))
    exact = np.zeros((*values.shape, values.shape[1]))
    estimates = Estimates(Items(curve, values, size), exact, _population(table, given, size), nobody, {}, {})
    coding = Coding("binary" if levels.tolist() == [0, 1] else "ordinal", [], None)
    return Calibration(
        family,
        levels,
        given.dimensions,
        Vocabulary([]),
        ids,
        np.zeros(len(ids)),
        estimates,
        flags,
        coding,
        {},
    )


def _family(table: Table, given: Parameters, named: str) -> str:
    guesses, thresholds = (
        given.guessing is not None and np.nan_to_num(given.guessing).any(),
        given.places.shape[1],
    )
    if named:
        try:
            family = family_name(named)
        except InputError as error:
            raise table.error(str(error)) from None
    elif thresholds > 1:
        raise table.error("has several thresholds. Add a column `model` that says graded or partial-credit.")
    else:
        family = "3pl" if guesses else "rasch" if given.slopes is None else "2pl"
    if (guesses and family != "3pl") or (thresholds > 1 and FAMILIES[family].binary):
        raise table.error(f"has more parameters than the {family} model does. Name the right model.")
    if given.dimensions and (family != "2pl" or not given.are_intercepts):
        raise table.error("has several discriminations, so it needs the 2pl model and a column `intercept`.")
    return family


def _levels(table: Table, given: Parameters) -> Floats:
    count = given.places.shape[1] + 1
    levels = given.numbers("levels") if "levels" in given.shared else np.arange(count, dtype=float)
    if len(levels) != count or count > MOST_LEVELS or not (np.diff(levels) > 0).all():
        raise table.error(
            f"needs {count} rising levels, at most {MOST_LEVELS}, in a column `levels` such as 1|2|3."
        )
    return levels


def _values(table: Table, given: Parameters, family: str, curve: Curve, kept: Bools) -> Floats:
    def refuse(rows: Any, problem: str) -> None:
        if (rows & kept).any():
            raise table.error(problem, int((rows & kept).argmax()))

    slopes, absent = np.ones((len(kept), 1)) if given.slopes is None else given.slopes, np.isnan(given.places)
    gaps = absent[:, 0] | (absent[:, :-1] & ~absent[:, 1:]).any(axis=1)
    refuse(gaps | np.isnan(slopes).any(axis=1), "a parameter is empty. Fill it in, or delete the row.")
    refuse(
        (abs(slopes) > _STEEPEST).any(axis=1),
        f"a discrimination is over {_STEEPEST}. Put the bank on a scale of logits.",
    )
    if not kept.any() or np.median(abs(np.nanmean(given.places[kept], axis=1))) > _FARTHEST:
        raise table.error("needs items on a scale of logits, where abilities are near 0. Rescale it.")
    intercepts = np.nan_to_num(given.places)
    if not given.are_intercepts:
        intercepts = -slopes * (intercepts @ np.linalg.inv(curve.contrasts).T)
    intercepts = without(intercepts.clip(-150, 150), absent)
    if isinstance(curve, Cumulative):
        refuse((np.diff(intercepts) >= 0).any(axis=1), "the thresholds of a graded item must be in order.")
    if family != "3pl":
        return np.column_stack([slopes, intercepts])
    guess = np.zeros(len(kept)) if given.guessing is None else np.nan_to_num(given.guessing)
    refuse((guess < 0) | (guess >= 1), "guessing must be a probability below 1, and not a logit.")
    return np.column_stack([slopes, intercepts, np.log(guess.clip(min=1e-12) / (1 - guess))])


def _population(table: Table, given: Parameters, size: int) -> Gaussians:
    mean, covariance, below = np.zeros(size), np.eye(size), np.tril_indices(size, -1)
    try:
        if "abilitysd" in given.shared:
            covariance *= given.numbers("abilitysd").item() ** 2
        if "abilitymean" in given.shared:
            mean += given.numbers("abilitymean").item()
        if "correlations" in given.shared:
            covariance[below] = covariance.T[below] = given.numbers("correlations")
        sound = (
            np.isfinite(mean).all()
            and np.isfinite(covariance).all()
            and np.linalg.eigvalsh(covariance)[0] > 0
        )
    except ValueError:
        sound = False
    if not sound:
        raise table.error(
            "its ability_mean, ability_sd or correlations describe no population. Correct them."
        )
    return Gaussians(mean, covariance)
