"""More answers for a fitted factorization, without the earlier ones."""

from dataclasses import replace

import numpy as np

from askwise.beliefs.observations import Rating
from askwise.data.ids import Vocabulary
from askwise.data.responses import Responses
from askwise.errors import InputError, quoted
from askwise.fm.blocks import Blocks
from askwise.fm.design import Design
from askwise.fm.limits import WORKING_COPIES, check_size
from askwise.fm.pairs import Pairs
from askwise.fm.prior import Fixed
from askwise.fm.start import widened
from askwise.fm.state import finish
from askwise.fm.update import update
from askwise.models.factorization.features import Features
from askwise.models.factorization.fitted import Fitted
from askwise.models.factorization.outcomes import for_engine
from askwise.models.factorization.weights import scaled
from askwise.models.screening import NEVER_ANSWERED
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.threads import Map


def absorb(fitted: Fitted, answers: Responses, people_only: bool, apply: Map) -> Fitted:
    """The earlier model stays as it was."""
    fitted = fitted.describing(answers.attributes)
    if people_only:
        answers = _foldable(fitted, answers)
    outcome, values, context, (codes, ids) = fitted.outcome, answers.response, fitted.context, answers.pairs()
    (people, person), (items, item) = _including(fitted.people, ids[0]), _including(fitted.items, ids[1])
    blocks, pairs = fit_more(fitted, answers, people.gather(person), items.gather(item), people_only, apply)

    people = _with(people, person, blocks[pairs.groups[0].features], pairs.sides[0].totals())
    if not people_only:
        items = _with(items, item, blocks[pairs.groups[1].features], pairs.sides[1].totals())
        context = context and replace(
            context, posterior=context.posterior._replace(blocks=blocks[len(person) + len(item) :])
        )
    if isinstance(outcome, Rating):
        outcome = replace(
            outcome, low=min(outcome.low, float(values.min())), high=max(outcome.high, float(values.max()))
        )
    seen = [
        np.r_[old, new] for old, new in zip(fitted.seen, (person[codes[0]], item[codes[1]]), strict=False)
    ]
    answered = set[str]() if people_only else set(ids[1].names)
    flags = {
        name: flag for name, flag in fitted.flags.items() if flag != NEVER_ANSWERED or name not in answered
    }
    return replace(
        fitted, people=people, items=items, context=context, outcome=outcome, seen=seen, flags=flags
    )


def fit_more(
    fitted: Fitted, answers: Responses, people: Blocks, items: Blocks, people_only: bool, apply: Map
) -> tuple[Blocks, Pairs]:
    """The posteriors of these answers' people, items and context, from those priors."""
    answers, (codes, ids) = scaled(answers, fitted.weight_unit), answers.pairs()
    check_size(items.rank, sum(map(len, ids)), 2 * WORKING_COPIES)
    likelihood, response = for_engine(fitted.outcome, answers.response)
    weight = None if answers.weight is None else answers.weight.astype(np.float32)
    pairs = Pairs(
        codes, [len(people), len(items)], response, weight, lambda g, _: Fixed.of(len(ids[g])), apply
    )
    design: Design = pairs
    parts = [people, items]
    if context := fitted.context:
        design = widened(pairs, context.parts(answers), apply)
        parts.append(context.posterior.blocks)
    finish(update(design, blocks := Blocks.joined(parts), likelihood, apply, 0 if people_only else None))
    return blocks, pairs


def _foldable(fitted: Fitted, answers: Responses) -> Responses:
    """Folding in teaches nothing about items, and a person's earlier answers would count twice."""
    names = answers.person.vocabulary.names
    codes = fitted.people.ids.find(names)
    if known := [names[at] for at in np.flatnonzero((codes >= 0) & (fitted.people.counts[codes] > 0))]:
        raise InputError(
            f"{answers.origin}: the model already has answers from {quoted(known, 3)}. "
            "fold_in is for new people: give more answers from known ones to partial_fit."
        )
    names = answers.item.vocabulary.names
    if new := [names[at] for at in np.flatnonzero(fitted.items.ids.find(names) < 0)]:
        raise InputError(
            f"{answers.origin}: the model has no item called {quoted(new, 3)}. "
            "Leave out those rows, or use partial_fit, which adds items too."
        )
    return answers


def _including(features: Features, ids: Vocabulary) -> tuple[Features, Ints]:
    """With any new ids as newcomers; and the number of each id."""
    codes = features.ids.find(ids.names)
    if len(new := np.flatnonzero(codes < 0)):
        features, size = (
            features.adding([ids.names[at] for at in new], features.gather(codes[new])),
            len(features.ids),
        )
        codes[new] = np.arange(size, len(features.ids))
    return features, codes


def _with(features: Features, codes: Ints, blocks: Blocks, counts: Floats) -> Features:
    every, totals = Blocks.joined([features.blocks]), features.counts.copy()
    every[codes] = blocks
    totals[codes] += counts
    return replace(features, posterior=features.posterior._replace(blocks=every), counts=totals)
