"""The table with one row for each person, whatever the model."""

import logging
from collections.abc import Callable

import numpy as np
import polars as pl

from askwise.beliefs.contract import Belief
from askwise.data.ids import Vocabulary
from askwise.data.responses import Responses
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Floats
from askwise.numerics.threads import Map

Scores = dict[str, Floats]
"""By heading: a row of each person's value, and a row of its standard error."""

_BATCH = 64  # people


def expected_scores(belief: Belief, apply: Map) -> Scores:
    batches = np.array_split(np.arange(len(belief)), -(-len(belief) // _BATCH))
    return {"expected_score": np.hstack(apply(lambda people: belief.select(people).estimate(), batches))}


def score_table(
    answers: Responses, items: Vocabulary | None, score: Callable[[Responses], Scores]
) -> pl.DataFrame:
    """`score` is given the answers to those `items`, or to any. Someone with none has no score."""
    everyone, answers = answers.person.vocabulary, answers.answered()
    answers = _among(answers, items) if items else answers
    columns = {"person": answers.person.vocabulary.names, "answers": np.bincount(answers.person.codes)}
    for name, (value, error) in score(answers).items():
        columns |= {name: value, f"{name}_se": error}
    table = pl.DataFrame({"person": everyone.names}).join(
        pl.DataFrame(columns, nan_to_null=True), "person", "left", maintain_order="left"
    )
    return table.with_columns(pl.col("answers").fill_null(0))


def _among(answers: Responses, items: Vocabulary) -> Responses:
    codes, ids = items.find(answers.item.vocabulary.names), answers.item.vocabulary
    if codes.max() < 0:
        raise InputError(
            f"{answers.origin}: the model knows none of these items ({ids.examples()}). "
            f"Its own are like {items.examples()}. Check --item, and that this is the right model."
        )
    if codes.min() >= 0:
        return answers
    rows = np.flatnonzero(codes[answers.item.codes] >= 0)
    logging.getLogger(__name__).warning(
        f"{answers.origin}: left out {counted(len(answers) - len(rows), 'answer')} to items that the model "
        f"does not know: {quoted(ids.names[k] for k in np.flatnonzero(codes < 0))}."
    )
    return answers.take(rows)
