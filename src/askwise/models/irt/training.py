"""From answers to a calibration."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from askwise.beliefs.graded import level_codes
from askwise.data.ids import Vocabulary
from askwise.data.reading import Names, listed
from askwise.data.responses import Responses
from askwise.data.skills import read_q_matrix
from askwise.data.values import MOST_LEVELS, as_numbers
from askwise.errors import InputError, check_whole, quoted
from askwise.fm.limits import check_memory
from askwise.irt.calibrate import Estimates, Specification, calibrate
from askwise.irt.curves import Curve
from askwise.irt.dimensions import Answers, calibrate_several
from askwise.irt.grid import Sheets
from askwise.models.contract import Progress
from askwise.models.irt.calibration import Calibration
from askwise.models.irt.families import FAMILIES
from askwise.models.screening import NEVER_ANSWERED, REVERSED, check_linked, report_flags, screen
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.threads import Map

MOST_DIMENSIONS = 64
_MISFIT, _CHANCE = 0.12, 6  # an RMSD that matters, and what answers · RMSD² seldom reaches by chance
_STEEP = 15
_BYTES = 80 * 8 * 12  # for each category of each item, while it is fitted


class Recipe(NamedTuple):
    family: str
    dimensions: int | None
    q_matrix: Any
    priors: bool
    guessing_prior: Names
    anchors: Calibration | None
    seed: int
    encoding: str


def train(answers: Responses, recipe: Recipe, apply: Map, progress: Progress) -> Calibration:
    check_plain(answers)
    levels, items = _levels(answers, recipe), answers.item.vocabulary
    check_memory(
        f"A bank of {len(items):,} items", len(items) * len(levels) * _BYTES, "Calibrate it in parts."
    )
    several = recipe.q_matrix is not None or recipe.dimensions not in (None, 1)
    known = recipe.anchors.items.find(items.names) if recipe.anchors else np.full(len(items), -1)
    check_linked(answers, np.flatnonzero(known >= 0))
    flags, counts, correlation = screen(answers)
    if several:
        names, estimates = _several(answers, recipe, apply, progress)
    else:
        sheets = as_sheets(answers, answers.item.codes, len(items), levels)
        names, estimates = [], calibrate(sheets, _specify(answers, recipe, levels, known), apply, progress)
    estimates = estimates._replace(fit=estimates.fit | {"correlation": correlation})
    # An anchor's earlier answers were varied, whatever these are.
    flags = {
        name: flag
        for name, flag in flags.items()
        if flag in (REVERSED, NEVER_ANSWERED) or known[items.find([name])[0]] < 0
    }
    flags = {items.names[code]: flag for code, flag in _faults(estimates, counts)} | flags
    coding = answers.coding._replace(task="binary" if levels.tolist() == [0, 1] else "ordinal")
    people = answers.person.vocabulary
    fitted = Calibration(
        recipe.family, levels, names, people, items, counts, estimates, flags, coding, answers.roles
    )
    fitted = _joined(fitted, recipe.anchors, known) if recipe.anchors else fitted
    report_flags(answers.origin, fitted.flags)
    return fitted


def check_plain(answers: Responses) -> None:
    if answers.context is not None or answers.attributes:
        raise InputError(
            "An item response model takes no context or features. Leave them out, or use --model fm."
        )


def as_sheets(answers: Responses, item: Ints, size: int, levels: Floats) -> list[Sheets]:
    """`item` numbers each row's item in a bank of that size."""
    weight = np.ones(len(answers), np.float32) if answers.weight is None else answers.weight
    category = answers.response if levels.tolist() == [0, 1] else level_codes(levels, answers.response)
    shape = np.array([len(answers.person.vocabulary), size, len(levels)])
    return Sheets.of(answers.person.codes, item, category, weight, shape)


def as_answers(answers: Responses) -> Answers:
    codes, ids = answers.pairs()
    return Answers(codes, [*map(len, ids)], answers.response, answers.weight)


def _levels(answers: Responses, recipe: Recipe) -> Floats:
    answers.check_varied()
    levels = np.array([0.0, 1.0]) if answers.task == "binary" else np.unique(answers.response)
    shown = quoted(f"{level:g}" for level in levels)
    if FAMILIES[recipe.family].binary and levels.tolist() != [0, 1]:
        raise InputError(
            f"{answers.origin}: {recipe.family} takes right/wrong answers, and these are {shown}. "
            "Use graded or partial-credit, or add --positive-from."
        )
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{answers.origin}: has over {MOST_LEVELS} distinct responses. Round them, or use --model fm."
        )
    if recipe.anchors and not np.allclose(
        levels, recipe.anchors.levels.take(level_codes(recipe.anchors.levels, levels), mode="clip"), atol=1e-5
    ):
        raise InputError(f"{answers.origin}: has the responses {shown}, and the anchors have other levels.")
    return recipe.anchors.levels if recipe.anchors else levels


def _specify(answers: Responses, recipe: Recipe, levels: Floats, known: Ints) -> Specification:
    family, prior = (
        FAMILIES[recipe.family],
        _guessing(recipe.guessing_prior) if recipe.family == "3pl" else None,
    )
    curve = family.curve(levels)
    fixed = np.full((len(known), 1 + len(curve.guess(np.ones((len(levels), 1))))), np.nan)
    if anchors := recipe.anchors:
        _check_anchors(answers, anchors, curve, known)
        fixed[known >= 0] = anchors.estimates.items.values[known[known >= 0]]
    return Specification(curve, family.slopes, bool(recipe.priors), prior, fixed)


def _guessing(given: Names) -> tuple[float, float] | None:
    if (words := listed(given)) in ([], ["none"]):
        return None
    numbers = as_numbers(pl.Series(words))
    if len(numbers) != 2 or not (abs(numbers[0]) < 20 and 1e-3 <= numbers[1] < 100):
        raise InputError(
            f"The guessing prior is a logit's mean and deviation, such as -1.5,0.5, or none: not {given!r}."
        )
    return float(numbers[0]), float(numbers[1])


def _check_anchors(answers: Responses, anchors: Calibration, curve: Curve, known: Ints) -> None:
    if anchors.dimensions or anchors.estimates.items.curve != curve:
        raise InputError(
            f"The anchors must be in one dimension, and of the same model. These are {anchors.family}."
        )
    if known.max() < 0:
        raise InputError(
            f"{answers.origin}: none of its items, such as {answers.item.vocabulary.examples()}, is "
            "among the "
            f"anchors, which are like {anchors.items.examples()}. The new items must be answered beside "
            "some of those."
        )


def _several(
    answers: Responses, recipe: Recipe, apply: Map, progress: Progress
) -> tuple[list[str], Estimates]:
    if recipe.family != "2pl" or not recipe.priors or recipe.anchors:
        raise InputError(
            "Several dimensions need the 2pl, with its priors and no anchors. For ratings, use --model fm."
        )
    items, skills = answers.item.vocabulary, None
    if recipe.q_matrix is None:
        check_whole("The number of dimensions", recipe.dimensions, 1, min(MOST_DIMENSIONS, len(items)))
        names = [str(at + 1) for at in range(recipe.dimensions or 1)]
    elif recipe.dimensions is not None:
        raise InputError("A Q-matrix sets the dimensions. Leave out --dimensions.")
    else:
        names, skills = read_q_matrix(recipe.q_matrix, items, recipe.encoding)
        if clash := [name for name in names if f"{name}_se" in names]:
            raise InputError(f"The skill {clash[0] + '_se'!r} would pass for a standard error. Rename it.")
        check_whole("The number of skills", len(names), 2, MOST_DIMENSIONS)
    check_memory(
        "This calibration",
        len(answers.person.vocabulary) * 32 * (len(names) + 2) ** 2,
        "Use fewer dimensions.",
    )
    return names, calibrate_several(as_answers(answers), len(names), skills, recipe.seed, apply, progress)


def _faults(estimates: Estimates, counts: Floats) -> list[tuple[int, str]]:
    """What the model finds. A later fault of an item replaces an earlier one."""
    if (items := estimates.items).dimensions > 1:
        return []
    slopes, errors, rmsd = items.slopes[:, 0], np.sqrt(estimates.covariances[:, 0, 0]), estimates.fit["rmsd"]
    faults = {
        "misfit": (rmsd > _MISFIT) & (counts * rmsd**2 > _CHANCE),
        "too steep": abs(slopes) * np.sqrt(estimates.population.covariance.item()) > _STEEP,
        "no discrimination": slopes <= 0,
        REVERSED: slopes < -2 * errors,
    }
    return [(code, flag) for flag, found in faults.items() for code in np.flatnonzero(found).tolist()]


def _joined(fitted: Calibration, anchors: Calibration, known: Ints) -> Calibration:
    """With all of the earlier bank. Its items and its population stay as they were, so that scores do too."""
    new, old, rest = fitted.estimates, anchors.estimates, np.setdiff1d(np.arange(len(anchors.items)), known)
    covariances = np.where((known >= 0)[:, None, None], old.covariances[known], new.covariances)
    estimates = new._replace(
        items=new.items._replace(values=np.r_[new.items.values, old.items.values[rest]]),
        covariances=np.r_[covariances, old.covariances[rest]],
        population=old.population,
        report=new.report | {"ability_mean": fitted.grid.mean, "ability_sd": fitted.grid.spread},
        fit={name: np.r_[values, np.full(len(rest), np.nan)] for name, values in new.fit.items()},
    )
    items = Vocabulary([*fitted.items.names, *(anchors.items.names[code] for code in rest)])
    lacking = {name for name, flag in (anchors.flags | fitted.flags).items() if flag == NEVER_ANSWERED}
    calibrated = lacking & set(items.names)  # by one of the two
    flags = {
        name: flag for own in (anchors, fitted) for name, flag in own.flags.items() if flag != NEVER_ANSWERED
    }
    flags |= dict.fromkeys(sorted(lacking - calibrated), NEVER_ANSWERED)
    return replace(
        fitted,
        items=items,
        counts=np.r_[fitted.counts, np.zeros(len(rest))],
        estimates=estimates,
        flags=flags,
    )
