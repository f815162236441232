"""From answers to a fitted factorization."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askwise.data.encoding import Encoding
from askwise.data.responses import Responses
from askwise.fm.attributes import Attributes, implicit_feedback
from askwise.fm.design import Design
from askwise.fm.limits import WORKING_COPIES, check_size
from askwise.fm.methods import choose_method
from askwise.fm.pairs import Pairs, Side
from askwise.fm.posterior import Posterior
from askwise.fm.prior import Family, Population, trend
from askwise.fm.settings import Settings
from askwise.fm.spectral import spectral_start
from askwise.fm.start import with_context
from askwise.fm.state import Fit, finish
from askwise.models.contract import Progress
from askwise.models.factorization.context import Circumstances
from askwise.models.factorization.description import Description, Encoded
from askwise.models.factorization.features import Features
from askwise.models.factorization.fitted import ROLES, Fitted
from askwise.models.factorization.outcomes import first_outcome, for_engine, learned
from askwise.models.factorization.weights import scaled, weight_unit
from askwise.models.screening import NEVER_ANSWERED, check_linked, report_flags, screen
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map


class Recipe(NamedTuple):
    rank: int
    inference: str
    link: str | None
    implicit: bool
    settings: Settings


def train(answers: Responses, recipe: Recipe, apply: Map, progress: Progress) -> Fitted:
    method, seed = choose_method(recipe.inference, recipe.settings), recipe.settings.seed
    answers = scaled(answers, unit := weight_unit(answers))
    outcome = first_outcome(answers, recipe.link)
    codes, ids = answers.pairs()
    encoded = [Encoded.of(answers.attributes.get(role), own) for role, own in zip(ROLES, ids, strict=True)]
    encoding, context = _context(answers)
    sizes = [len(own) for own in ids]
    copies = WORKING_COPIES if context or method.takes else 1
    check_size(recipe.rank, sum(sizes) + sum(part.width for part in context), copies, method.draws)

    def family(group: int, sides: Sequence[Side]) -> Family:
        parts = own.parts if (own := encoded[group]) else []
        parts = [*parts, implicit_feedback(sides[group], sizes[1 - group])] if recipe.implicit else parts
        counts = sides[group].totals()
        return Attributes(counts, parts, seed) if parts else Population(trend(counts))

    likelihood, response = for_engine(outcome, answers.response)
    weight = None if answers.weight is None else answers.weight.astype(np.float32)
    pairs = Pairs(codes, sizes, response, weight, family, apply)
    design: Design = pairs
    state = spectral_start(pairs, likelihood, recipe.rank, seed, apply)
    if context:
        design, state = with_context(pairs, state, context, seed, apply)
    fit = finish(method.run(design, state, recipe.settings, apply), progress)

    people, items = (
        Features(
            ids[g],
            Posterior.of(fit, group.features),
            side.totals(),
            _description(fit, g, group.features, encoded[g]),
        )
        for g, (group, side) in enumerate(zip(pairs.groups, pairs.sides, strict=True))
    )
    check_linked(answers)
    # Ratings that were cut in two are still tastes, which no key can get wrong.
    graded = answers.task == "binary" and answers.positive_from is None
    flags = screen(answers).flags if graded else dict.fromkeys(answers.unanswered, NEVER_ANSWERED)
    report_flags(answers.origin, flags)
    circumstances = None
    if encoding:
        posterior = Posterior.of(fit, slice(sum(sizes), None))
        circumstances = Circumstances.of(encoding, posterior, Matrix.beside(context), answers.weight)
    outcome = learned(outcome, fit.state.likelihood)
    fitted = Fitted(
        people,
        items,
        circumstances,
        outcome,
        codes,
        answers.roles,
        recipe.inference,
        fit.report,
        answers.missing,
        unit,
        flags,
    )
    usable = {role: answers.attributes[role] for role, own in zip(ROLES, encoded, strict=True) if own}
    return fitted.describing(usable)


def _context(answers: Responses) -> tuple[Encoding | None, list[Matrix]]:
    if answers.context is None or not (encoding := Encoding.learn(answers.context)).names:
        return None, []
    return encoding, [part.matrix for part in encoding.encode(answers.context)]


def _description(fit: Fit, group: int, features: slice, encoded: Encoded | None) -> Description | None:
    if encoded is None:
        return None
    coefficients = Attributes.of_parts(fit.state.priors[group])[: sum(encoded.encoding.widths)]
    return Description.of(encoded, coefficients, fit.state.blocks[features])
