import copy

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import Factorization, InputError, Interview


def error(model, table):
    return ((model.predict(table)["prediction"] - table["truth"]) ** 2).mean() ** 0.5


@pytest.mark.parametrize("inference", ["variational", "mean-field", "online", "sgvb"])
def test_partial_fit_with_new_ids_is_nearly_a_refit(ratings, inference, tmp_path):
    train, test = ratings[:7500], ratings[7500:]
    early = (pl.col("person") < 200) & (pl.col("item") < 50)
    model = Factorization(inference=inference).partial_fit(train.filter(early))
    model.save(tmp_path / "model")
    for own in model, askwise.load(tmp_path / "model"):
        own.partial_fit(train.filter(~early))
        assert error(own, test) < error(Factorization(inference=inference).fit(train), test) + 0.04
        assert [own.summary()[key] for key in ("answers", "people", "items")] == [7500, 300, 60]


@pytest.mark.parametrize("inference", ["mcmc", "sgd"])
def test_methods_with_no_gaussian_say_so(ratings, inference):
    model = Factorization(inference=inference, sweeps=5).fit(ratings)
    with pytest.raises(InputError, match=f"{inference} does not give"):
        model.partial_fit(ratings[:10])


@pytest.mark.parametrize("inference", ["variational", "mcmc", "sgd"])
def test_folding_in_agrees_with_an_interview_and_changes_nobody_else(ratings, inference):
    others, newcomer = ratings.filter(pl.col("person") > 0), ratings.filter(person=0)
    model = Factorization(inference=inference).fit(others)
    before, folded, interview = model.predict(others), model.fold_in(newcomer[:15]), Interview(model)
    for item, response in newcomer[:15].select("item", "response").rows():
        interview.answer(item, response)
    np.testing.assert_allclose(
        folded.predict(newcomer)["prediction"], interview.predict(newcomer["item"]), atol=0.06
    )
    assert folded.predict(others).equals(before)
    assert (model.summary()["people"], folded.summary()["people"]) == (299, 300)


def test_a_refused_update_loses_nothing(ratings, ratings_model):
    model = copy.copy(ratings_model)
    for update, rows, message in [
        (model.fold_in, ratings[:3], "already has answers"),
        (model.fold_in, ratings[:3].with_columns(person=-1, item=-1), "has no item called '-1'"),
        (model.partial_fit, ratings[:3].with_columns(response=999.5), "far off"),
    ]:
        with pytest.raises(InputError, match=message):
            update(rows)
    assert model.predict(ratings).equals(ratings_model.predict(ratings))


def test_a_wrong_answer_lowers_a_chance(exam, exam_model):
    row = exam.to_frame()[:1]
    lower, higher = (
        copy.copy(exam_model).partial_fit(row.with_columns(response=y)).predict(row)[0, 0] for y in (0, 1)
    )
    assert lower < exam_model.predict(row)[0, 0] < higher


def test_more_answers_have_the_same_code_for_no_answer(ratings):
    table = ratings.with_columns(pl.col("response").round().clip(1, 5))
    model = Factorization(rank=2).fit(askwise.read(table[:6000], missing=0))
    more = pl.concat([table[6000:], table[:500].with_columns(response=0.0)])
    assert model.partial_fit(more).summary()["answers"] == len(table)
