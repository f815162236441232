import numpy as np
import polars as pl
import pytest
from scipy.stats import mannwhitneyu

import askwise
from askwise.evaluation.metrics import auc, measure


def test_evaluate_is_a_fit_and_a_prediction_on_the_fixed_split(ratings):
    order = np.random.default_rng(0).permutation(len(ratings))
    train, test = (ratings[rows] for rows in np.split(order, [int(0.8 * len(ratings))]))
    errors = askwise.Factorization().fit(train).predict(test)["prediction"] - test["response"]
    scores = askwise.evaluate(ratings)
    assert scores["model"].to_list() == ["bias", "fm"]
    assert scores["rmse"][1] == pytest.approx((errors**2).mean() ** 0.5)
    assert askwise.evaluate(train, test=test).equals(scores)


def test_pure_noise_is_not_predicted(exam):
    noise = exam.to_frame().with_columns(response=np.random.default_rng(0).integers(0, 2, len(exam)))
    for loss in askwise.evaluate(noise)["log_loss"]:
        assert np.log(2) - 0.001 < loss < np.log(2) + 0.006


def test_measures_by_hand():
    response, prediction = np.array([1.0, 0, 1, 0]), np.array([0.85, 0.85, 0.6, 0.25])
    assert measure(
        "binary", response, pl.DataFrame(dict.fromkeys(["prediction", "lower", "upper"], prediction))
    ) == pytest.approx(
        {
            "log_loss": -np.log(0.85 * 0.15 * 0.6 * 0.75) / 4,
            "accuracy": 0.75,
            "auc": 2.5 / 4,
            "average_precision": (1 / 2 + 2 / 3) / 2,
            "calibration_error": (0.7 + 0.4 + 0.25) / 4,
        }
    )
    predicted = pl.DataFrame({"prediction": [2.0, 2], "lower": [1.0, 1], "upper": [3.0, 4]})
    numeric = measure("numeric", np.array([1.0, 5]), predicted)
    assert numeric == pytest.approx({"rmse": 5**0.5, "mae": 2, "coverage": 0.5, "width": 2.5})


def test_auc_is_the_mann_whitney_statistic():
    rng = np.random.default_rng(0)
    response, prediction = rng.integers(0, 2, 300), rng.integers(0, 9, 300)
    right, wrong = prediction[response == 1], prediction[response == 0]
    assert auc(response, prediction) == pytest.approx(
        mannwhitneyu(right, wrong).statistic / len(right) / len(wrong)
    )
    assert auc(np.ones(3), np.ones(3)) is None


def test_bad_requests(exam, ratings):
    with pytest.raises(askwise.InputError, match="too few"):
        askwise.evaluate(ratings[:5])
    with pytest.raises(askwise.InputError, match="the same way"):
        askwise.evaluate(exam, test=askwise.read(exam.to_frame(), task="numeric"))


def test_a_test_file_is_read_as_the_training_file_was(exam):
    table = exam.to_frame()
    expected = askwise.evaluate(table, "bias", test=table.filter(response=0))
    recoded = table.with_columns(pl.col("response") + 1)
    assert askwise.evaluate(
        askwise.read(recoded, task="binary"), "bias", test=recoded.filter(response=1)
    ).equals(expected)


def test_repeats_across_the_split_are_counted(ratings, caplog):
    askwise.evaluate(ratings[:5000], "bias", test=ratings[4990:5100])
    assert "10 test rows of 110 repeat" in caplog.text
