"""The best items for each person."""

import logging
from collections.abc import Iterable

import numpy as np
import polars as pl

from askwise.beliefs.observations import Rating, half_width
from askwise.data.ids import Ids, Vocabulary
from askwise.errors import InputError, check_whole, counted, quoted
from askwise.fm.methods import METHODS
from askwise.models.factorization.fitted import Fitted
from askwise.models.factorization.predicting import pair_scores, predictions
from askwise.numerics.arrays import Floats, Ints, as_table
from askwise.numerics.matrix import Matrix
from askwise.numerics.ranking import best_columns
from askwise.numerics.sparse import dense_product, sort_by_group
from askwise.numerics.threads import Map

_SIGNS = {"mean": 0, "lower": -1, "upper": 1}
_CELLS = 1 << 17  # scores in one piece of work, which then stay in cache


def recommend(
    fitted: Fitted, people: Iterable[object] | None, top: int, by: str, level: float, seen: bool, apply: Map
) -> pl.DataFrame:
    check_whole("The number of items", top, 1)
    if by not in _SIGNS:
        raise InputError(f"Items are ranked by {', '.join(_SIGNS)}, not by {by!r}.")
    if by != "mean" and not METHODS[fitted.inference].posterior:
        raise InputError(f"{fitted.inference} inference gives no intervals, so rank by the mean.")
    names, codes = _people(fitted, people)
    items, outcome, banned = fitted.plain_items, fitted.outcome, _banned(fitted, seen)
    first, second = as_table(items.first.T), as_table(items.second.T)
    best = np.empty((len(codes), min(top, len(items))), np.int32)
    step = max(_CELLS // len(items), 8)

    def rank(start: int) -> None:
        some = codes[start : start + step]
        own = fitted.people.gather(some)
        key: Floats = dense_product(own.swapped_first(), first)
        if by != "mean" or not isinstance(outcome, Rating):
            variance = np.maximum(dense_product(own.swapped_second(), second) - key * key, 1e-7)
            if by == "mean":
                key = outcome.outlook(key, variance)[0]
            else:  # of the score, since the ends of a scale would tie
                key = key + _SIGNS[by] * half_width(variance + outcome.noise, level)
        best[start : start + step] = best_columns(key, len(items), banned[some], best.shape[1])

    apply(rank, range(0, len(codes), step))
    person, place = np.nonzero(best >= 0)
    person, item = person.astype(np.int32), best[person, place]
    scores = (
        pair_scores(fitted, codes, person, items, item, apply) if len(item) else np.empty((2, 0), np.float32)
    )
    columns = {
        "person": Ids(person, names).to_series(),
        "rank": place + 1,
        "item": Ids(item, fitted.items.ids).to_series(),
    }
    return pl.DataFrame(columns).hstack(predictions(fitted, scores, level, apply))


def _people(fitted: Fitted, wanted: Iterable[object] | None) -> tuple[Vocabulary, Ints]:
    known = fitted.people.ids
    if wanted is None:
        return known, np.arange(len(known), dtype=np.int32)
    names = Vocabulary.of(wanted)
    codes = known.find(names.names)
    if new := [names.names[at] for at in np.flatnonzero(codes < 0)]:
        logging.getLogger(__name__).warning(
            f"{counted(len(new), 'person', 'people')} not seen in training, such as {quoted(new[:3])}: "
            f"given what suits a newcomer. The model's people are like {known.examples()}."
        )
    return names, codes


def _banned(fitted: Fitted, seen: bool) -> Matrix:
    """A row of items for each person, and a last, empty one for newcomers."""
    if not (seen or fitted.seen):
        raise InputError("This model's file does not say who has seen what. Fit it again, or add --seen.")
    person, item = np.empty((2, 0), np.int32) if seen else fitted.seen
    pattern = sort_by_group(person, len(fitted.people.ids) + 1, item, np.ones(len(item), np.float32))
    return Matrix(*pattern, len(fitted.items.ids))
