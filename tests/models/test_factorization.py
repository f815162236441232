"""Fits of simulated answers whose truth is known."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from askwise import Factorization, InputError, read, simulate_exam
from askwise.fm.limits import check_size
from askwise.models.catalogue import make_model


def rmse(left, right):
    return ((left - right) ** 2).mean() ** 0.5


def test_it_finds_the_truth_the_noise_and_honest_intervals(ratings):
    train, test = ratings[:7000], ratings[7000:]
    model = Factorization().fit(train)
    predicted = model.predict(test)
    assert rmse(predicted["prediction"], test["truth"]) < 0.25
    assert rmse(Factorization(rank=0).fit(train).predict(test)["prediction"], test["truth"]) > 0.7
    assert model.summary()["noise"] == pytest.approx(0.5, rel=0.05)
    inside = (predicted["lower"] <= test["response"]) & (test["response"] <= predicted["upper"])
    assert 0.88 < inside.mean() < 0.94


# Spare factors that the answers cannot rule out add doubt, so the default rank errs on the wide side.
@pytest.mark.parametrize(("rank", "most"), [(1, 0.94), (15, 0.985)])
def test_intervals_for_a_probability_hold_the_true_one(rank, most):
    rng = np.random.default_rng(0)
    chance = expit(rng.lognormal(0, 0.3, 50) * (rng.normal(size=(800, 1)) - rng.normal(size=50))).ravel()
    person, item = np.indices((800, 50)).reshape(2, -1)
    table = pl.DataFrame({"person": person, "item": item, "response": rng.random(len(item)) < chance})
    _, lower, upper = Factorization(rank).fit(table).predict(table).to_numpy().T
    assert 0.87 < np.mean((lower <= chance) & (chance <= upper)) < most


@pytest.mark.parametrize(("scale", "shift"), [(25, -25), (1e4, 1e7), (1e-9, 0)])
def test_any_unit_gives_the_same_fit(ratings, ratings_model, scale, shift):
    rescaled = Factorization().fit(ratings.with_columns(pl.col("response") * scale + shift)).predict(ratings)
    np.testing.assert_allclose(
        (rescaled.to_numpy() - shift) / scale, ratings_model.predict(ratings), atol=1e-3
    )


def test_ids_as_numbers_or_text_give_the_same_fit(ratings, ratings_model):
    text, floats = ratings.cast({"person": str, "item": str}), ratings.cast({"person": float, "item": float})
    assert Factorization().fit(text).predict(floats).equals(ratings_model.predict(ratings))


def test_threads_and_concurrent_fits_change_nothing():
    exam = simulate_exam(people=4000, items=60)  # large enough to be cut into pieces
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(
            lambda threads: Factorization(threads=threads).fit(exam).predict(exam), [1, 2, 7]
        )
    assert all(first.equals(other) for other in others)


def test_ratings_stay_on_their_scale(ratings):
    stars = ratings.with_columns(pl.col("response").round().clip(1, 5))
    predicted = Factorization().fit(stars).predict(stars).to_numpy()
    assert (predicted.min(), predicted.max()) == (1, 5)


def test_rows_with_no_response_are_predicted_but_not_fitted(ratings):
    gaps = pl.concat(
        [ratings[:50].with_columns(person=pl.lit(999, pl.Int64), response=None), ratings],
        how="vertical_relaxed",
    )
    model = Factorization().fit(gaps)
    assert model.summary()["answers"] == len(ratings)
    assert model.predict(gaps)["prediction"].is_finite().sum() == len(gaps)


def test_it_remembers_its_columns(exam, exam_model):
    table = exam.to_frame().rename({"person": "who", "item": "what"})
    model = Factorization().fit(read(table, person="who", item="what"))
    assert model.predict(table).equals(exam_model.predict(exam))


@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(1, 8), st.integers(2, 40), st.booleans())
def test_any_tiny_table_gives_finite_predictions(seed, people, items, rows, binary):
    rng = np.random.default_rng(seed)
    response = np.r_[0, 1, rng.integers(0, 2, rows - 2)] if binary else rng.standard_cauchy(rows)
    table = pl.DataFrame(
        {"person": rng.integers(0, people, rows), "item": rng.integers(0, items, rows), "response": response}
    )
    model = Factorization().fit(table)
    assert np.isfinite(model.predict(table).to_numpy()).all()
    assert np.linalg.eigvalsh(model.start().covariance).min() > 0


def test_answers_with_no_noise():
    person, item = np.indices((60, 20)).reshape(2, -1)
    table = pl.DataFrame({"person": person, "item": item, "response": person * 0.1 + item * np.sin(person)})
    assert (
        rmse(Factorization().fit(table).predict(table)["prediction"], table["response"])
        < 0.01 * table["response"].std()
    )
    table = table.with_columns(response=person > 3 * item)
    assert (
        (Factorization().fit(table).predict(table)["prediction"] > 0.5) == table["response"]
    ).mean() > 0.98


@pytest.mark.parametrize(
    "settings", [{"rank": -1}, {"rank": 2.5}, {"rank": 10**6}, {"threads": 0}, {"seed": -1}]
)
def test_bad_settings_are_named(exam, settings):
    with pytest.raises(InputError, match=f"(?i){next(iter(settings))}"):
        Factorization(**settings).fit(exam)


def test_a_model_too_large_for_memory_is_refused_with_its_size():
    with pytest.raises(InputError, match=r"needs [\d,.]+ GB"):
        check_size(128, 10**9)


def test_names():
    assert [make_model(name).rank for name in ("bias", "fm", "FM:3")] == [0, 15, 3]
    for name, settings in ("svd", {}), ("fm:x", {}), ("bias", {"rank": 3}):
        with pytest.raises(InputError, match=name):
            make_model(name, **settings)
