"""Recommendations against predicting every pair and sorting."""

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import Factorization, InputError


@pytest.mark.parametrize("task", ["numeric", "binary", "ordinal"])
@pytest.mark.parametrize("by", ["mean", "lower", "upper"])
def test_the_top_is_the_best_of_what_was_not_seen(ratings, task, by):
    coded = {
        "numeric": pl.col("response"),
        "binary": pl.col("response") > 3,
        "ordinal": pl.col("response").round(),
    }
    table = ratings.cast({"person": str, "item": str}).with_columns(coded[task])
    model, key = Factorization().fit(askwise.read(table, task=task)), by.replace("mean", "prediction")
    pairs = table[["person"]].unique().join(table[["item"]].unique(), how="cross")
    unseen = pairs.join(table, ["person", "item"], "anti")
    unseen = unseen.hstack(model.predict(unseen))
    top = model.recommend(top=5, by=by)

    found = top.join(unseen, ["person", "item"], suffix=" again")
    assert len(found) == len(top) == 300 * 5
    np.testing.assert_allclose(found["prediction"], found["prediction again"], atol=1e-5)
    best = unseen.sort(key, descending=True).group_by("person").head(5).sort("person", maintain_order=True)
    np.testing.assert_allclose(top.sort("person", "rank")[key], best[key], atol=1e-5)


def test_a_list_ends_when_the_items_do(ratings, ratings_model):
    assert len(ratings_model.recommend(top=10**9)) == 300 * 60 - len(ratings)
    assert len(ratings_model.recommend([7], top=100, seen=True)) == 60
    assert len(ratings_model.recommend([])) == 0


def test_a_newcomer_gets_what_suits_everyone(ratings_model, caplog):
    expected = askwise.Interview(ratings_model).predict()
    assert ratings_model.recommend(["new"], top=1)["item"][0] == ratings_model.items.names[expected.argmax()]
    assert "not seen in training" in caplog.text


def test_more_answers_are_left_out_too(ratings):
    model = Factorization(rank=2).fit(ratings)
    first = model.recommend([3], top=1).select("person", "item", response=5.0)
    assert first["item"][0] not in model.partial_fit(first).recommend([3], top=60)["item"]


def test_what_cannot_be_ranked_is_named(ratings, ratings_model):
    with pytest.raises(InputError, match="not by 'best'"):
        ratings_model.recommend(by="best")
    with pytest.raises(InputError, match="no intervals"):
        Factorization(inference="sgd", sweeps=1).fit(ratings).recommend(by="upper")
