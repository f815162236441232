"""The accuracy that docs/benchmarks.md reports, as bounds."""

import numpy as np
import polars as pl
import pytest

import askwise
from askwise.data.movielens_files import read_items, read_people

COLUMNS = "person,item,response,timestamp"


@pytest.mark.parametrize(
    ("name", "columns", "rmse", "accuracy"),
    [("ml-1m/ratings.csv", None, 0.840, 0.750), ("ml-100k/u.data", COLUMNS, 0.897, 0.728)],
)
def test_movielens(shared, name, columns, rmse, accuracy):
    ratings, liked = (askwise.read(shared / name, columns=columns, positive_from=cut) for cut in (None, 4))
    scores = askwise.evaluate(ratings, "fm")
    assert scores["rmse"][0] <= rmse
    assert 0.885 <= scores["coverage"][0] <= 0.915
    assert askwise.evaluate(liked, "fm")["accuracy"][0] >= accuracy


def test_the_publishers_split(shared):
    train, test = (
        askwise.read(shared / "ml-100k" / name, columns=COLUMNS) for name in ("u1.base", "u1.test")
    )
    assert askwise.evaluate(train, "fm", test=test)["rmse"][0] <= 0.908


@pytest.mark.parametrize(("name", "wide"), [("fraction/data.csv", False), ("credential/responses.csv", True)])
def test_small_data_does_not_overfit(shared, name, wide):
    simple, default = askwise.evaluate(askwise.read(shared / name, wide=wide), "fm:1,fm")["log_loss"]
    assert default <= simple + 0.002


def curves(path, policies):
    rows = askwise.compare(askwise.read(path, wide=True), policies).curves.to_dicts()
    return (
        {(row["policy"], row["questions"]): row[name] for row in rows} for name in ("error", "failure_rate")
    )


def test_the_credential_exam(shared):
    error, failed = curves(shared / "credential/responses.csv", "easiest,half,precise,gentle")
    assert error["precise", 10] <= error["half", 20]
    assert failed["gentle", 20] <= min(failed["half", 20] / 2, failed["random", 20])
    assert error["gentle", 20] < min(error[rival, 20] for rival in ("half", "random", "easiest"))


def test_jester(shared):
    error, _ = curves(shared / "jester/dense.csv", "precise")
    assert error["precise", 10] <= error["random", 15]


def test_side_information_on_the_publishers_split(shared):
    folder = shared / "ml-100k"
    described = {
        "person_features": read_people(folder, "100k"),
        "item_features": read_items(folder, "100k").drop("title"),
    }
    for options, bound in ({}, 0.893), ({"context": "timestamp", "task": "ordinal"}, 0.880):
        train, test = (
            askwise.read(folder / name, columns=COLUMNS, **described, **options)
            for name in ("u1.base", "u1.test")
        )
        assert askwise.evaluate(train, "fm", test=test, implicit=bool(options))["rmse"][0] <= bound


def test_context_helps_and_noise_does_not_hurt(shared):
    table, rng = pl.read_csv(shared / "depaulmovie/ratings.txt"), np.random.default_rng(0)
    table = table.with_columns(
        **{f"n{size}": "c" + pl.Series(rng.integers(size, size=len(table))).cast(str) for size in (2, 9, 99)}
    )
    plain, real, noise = (
        askwise.evaluate(askwise.read(table, context=context), "fm")["rmse"][0]
        for context in (None, "Time,Location,Companion", "n2,n9,n99")
    )
    assert (plain < 1.01, real < plain - 0.04, noise < plain + 0.003) == (True, True, True)


def test_a_third_fewer_failures_than_the_usual_adaptive_test(shared):
    exam = askwise.read(shared / "credential/responses.csv", wide=True)
    usual = askwise.compare(exam, "fisher", model=askwise.IRT()).results.row(1, named=True)
    gentle = askwise.compare(exam, "gentle:0.83").results.row(1, named=True)
    assert (gentle["error"] <= usual["error"], gentle["failure_rate"] <= usual["failure_rate"] * 2 / 3) == (
        True,
        True,
    )


def test_a_fixed_batch_of_ten_jokes_is_worth_fourteen(shared):
    curves = askwise.compare(
        askwise.read(shared / "jester/dense.csv", wide=True), "precise", 14, batch=10
    ).curves
    assert curves.filter(policy="precise")["error"][10] <= curves.filter(policy="random")["error"][14]
