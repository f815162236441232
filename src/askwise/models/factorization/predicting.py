"""Predictions for the rows of a table."""

import numpy as np
import polars as pl

from askwise.beliefs.graded import Graded
from askwise.data.responses import Responses
from askwise.fm.blocks import Blocks
from askwise.fm.methods import METHODS
from askwise.fm.posterior import posterior_scores
from askwise.models.contract import probability_column
from askwise.models.factorization.fitted import Fitted
from askwise.models.newcomers import find_ids
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.matrix import Matrix
from askwise.numerics.sparse import sort_by_group
from askwise.numerics.threads import Map, split

_CHUNK = 50_000  # rows in one piece of work


def predict(fitted: Fitted, rows: Responses, level: float, apply: Map) -> pl.DataFrame:
    scores = np.empty((2, 0), np.float32)
    if len(rows):
        scores = _scores(fitted.describing(rows.attributes), rows, apply)
    return predictions(fitted, scores, level, apply)


def predictions(fitted: Fitted, scores: Floats, level: float, apply: Map) -> pl.DataFrame:
    """From the mean and the variance of each row's score."""
    outcome, names = fitted.outcome, ["prediction", "lower", "upper"]
    if isinstance(outcome, Graded):
        names += [probability_column(value) for value in outcome.levels]
    out = np.empty((len(names), scores.shape[1]))

    def fill(start: int) -> None:
        (mean, variance), some = (values[:, start : start + _CHUNK] for values in (scores, out))
        some[0], (lower, upper) = outcome.outlook(mean, variance)[0], outcome.interval(mean, variance, level)
        # A skewed probability can have its mean outside a narrow central interval.
        some[1], some[2] = np.minimum(lower, some[0]), np.maximum(upper, some[0])
        if isinstance(outcome, Graded):
            some[3:] = outcome.probabilities(mean, variance)

    apply(fill, range(0, out.shape[1], _CHUNK))
    frame = pl.DataFrame(dict(zip(names, out, strict=True)))
    empty = pl.lit(None, pl.Float64)
    return frame if METHODS[fitted.inference].posterior else frame.with_columns(lower=empty, upper=empty)


def _scores(fitted: Fitted, rows: Responses, apply: Map) -> Floats:
    people, items = find_ids(rows, fitted.people.ids, fitted.items.ids)
    if not fitted.context and fitted.items.posterior.draws is None:
        return pair_scores(
            fitted, people, rows.person.codes, fitted.items.gather(items), rows.item.codes, apply
        )

    parts = [Matrix.one_hot(ids.codes, len(ids.vocabulary)) for ids in (rows.person, rows.item)]
    sides = (fitted.people, people), (fitted.items, items)
    chosen = [side.posterior.choose(codes, side.newcomer) for side, codes in sides]
    if context := fitted.context:
        parts += context.parts(rows)
        chosen.append(context.posterior.choose(np.arange(len(context.posterior.blocks))))
    return posterior_scores(Matrix.beside(parts), chosen, apply)


def pair_scores(fitted: Fitted, people: Ints, person: Ints, items: Blocks, item: Ints, apply: Map) -> Floats:
    """For rows of people[person] and items[item], with no context."""
    out, positions = np.empty((2, len(person)), np.float32), np.arange(len(person), dtype=np.int32)
    starts, order, _ = sort_by_group(person, len(people), positions, out[0])

    def score(some: slice) -> None:
        edges = starts[some.start : some.stop + 1]
        at = order[edges[0] : edges[-1]]
        out[0, at], out[1, at] = fitted.people.gather(people[some]).scores(edges - edges[0], item[at], items)

    apply(score, split(np.diff(starts) + 20, _CHUNK))
    return out
