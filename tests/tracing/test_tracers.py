"""What is particular to KTM and to DKT, and the figures on public data."""

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import DKT, KTM, InputError
from askwise.models.tracing import dkt


def test_ktm_grows_surer_of_a_person_but_never_certain(practice):
    one = pl.DataFrame({"person": 1, "item": ["q1", "q2", "q4", "q5"] * 7, "correct": [1, 0] * 14})
    chance, lower, upper = KTM().fit(practice).predict(one).to_numpy().T
    assert ((lower < chance) & (chance < upper)).all()
    width = np.log(upper / (1 - upper) * (1 - lower) / lower)
    assert 0.4 * width[0] < width[-1] < 0.9 * width[0]


def test_ktm_stays_sane_on_histories_far_longer_than_any_in_training(practice):
    table = pl.DataFrame({"person": [0] * 3000 + [1] * 3000, "item": "q1"}).with_columns(correct="person")
    weak, able = KTM().fit(practice).predict(table)["prediction"][2999::3000]
    assert 0.01 < weak < 0.5 < 0.8 < able < 0.9999


def test_times_help_when_people_forget():
    rng = np.random.default_rng(0)
    gaps = rng.choice([60, 30 * 86400], (400, 20), p=[0.7, 0.3])
    correct = rng.random(gaps.shape) < np.where(gaps > 60, 0.3, 0.8)
    columns = {"person": np.repeat(np.arange(400), 20), "item": rng.integers(5, size=8000), "skill": "s"}
    table = pl.DataFrame(columns | {"correct": correct.ravel(), "timestamp": gaps.cumsum(axis=1).ravel()})
    timed, untimed = (askwise.evaluate(own, "ktm")["auc"][0] for own in (table, table.drop("timestamp")))
    assert untimed < 0.55 < 0.69 < timed


def test_without_pytorch_the_error_gives_the_command(practice, monkeypatch):
    monkeypatch.setattr(dkt, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install "\.\[deep\]"'):
        DKT().fit(practice)


@pytest.mark.parametrize(
    ("data", "floors"),
    [
        ("assist2009", {"ktm": 0.783, "bkt": 0.722, "dkt": 0.76}),
        ("statics2011", {"ktm": 0.835, "dkt": 0.825}),
    ],
)
def test_public_logs(shared, data, floors):
    found = askwise.evaluate(shared / data / "train.tsv", list(floors), test=shared / data / "test.tsv")
    assert (found["auc"] >= pl.Series(floors.values())).all()
    assert found["calibration_error"][0] < 0.015
    assert found["auc_se"].is_between(0.002, 0.02).all()


def test_evaluate_counts_an_attempt_right_only_if_all_its_rows_are(practice):
    rows = practice.with_columns(pl.col("skill").str.split("|")).explode("skill")
    rows = rows.with_columns(correct=pl.col("correct") * (pl.col("skill") != "Area (circle)"))
    whole = practice.with_columns(correct=pl.col("correct") * ~pl.col("skill").str.contains("Area"))
    assert askwise.evaluate(rows, "bkt").equals(askwise.evaluate(whole, "bkt"))
