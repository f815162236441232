"""What a factorization says of each person, and of each item."""

import numpy as np
import polars as pl

from askwise.beliefs.gaussian import GaussianBelief
from askwise.data.responses import Responses
from askwise.errors import InputError
from askwise.models.factorization.fitted import Fitted
from askwise.models.factorization.updating import fit_more
from askwise.models.scores import Scores, expected_scores
from askwise.numerics.threads import Map


def score(fitted: Fitted, answers: Responses, method: str, apply: Map) -> Scores:
    """Everyone starts as a newcomer, so that answers from training do not count twice."""
    if method != "eap":
        raise InputError(
            f"A factorization scores people by eap, not by {method!r}. Fit an item response model."
        )
    people, names = fitted.people, answers.person.vocabulary.names
    priors = people.gather(np.full(len(names), -1))
    if attributes := answers.attributes.get("person"):
        found = np.flatnonzero((rows := attributes.ids.find(names)) >= 0)
        priors[found] = people.described(attributes, rows[found])
    items = fitted.items.gather(fitted.items.ids.find(answers.item.vocabulary.names))
    blocks = fit_more(fitted, answers, priors, items, True, apply)[0][: len(names)]
    return expected_scores(GaussianBelief(fitted.bank, blocks.mean(), blocks.covariance()), apply)


def item_columns(fitted: Fitted) -> pl.DataFrame:
    blocks, values = fitted.items.blocks, dict[str, object]()
    values["expected"] = fitted.bank.start(1).forecast().expected[0].astype(float)
    names = ["bias", *(f"factor_{at + 1}" for at in range(blocks.rank))]
    for name, mean, variance in zip(names, blocks.mean().T, blocks.variances().T, strict=True):
        values |= {name: mean, f"{name}_se": np.sqrt(variance, dtype=float)}
    counts = np.bincount(fitted.seen[1], minlength=len(blocks)) if fitted.seen else fitted.items.counts
    return pl.DataFrame({"item": fitted.items.ids.names} | values | {"answers": counts})
