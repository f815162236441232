"""The accuracy that docs/benchmarks.md reports, as bounds."""

import pytest

import askwise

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
