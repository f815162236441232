import json

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import Interview, simulate


@pytest.mark.parametrize("questions", [5, 30])
def test_intervals_cover(bank, questions):
    result = simulate(bank, "fisher", 8000, questions)
    assert 0.94 <= result.overall["coverage"] <= 0.96
    assert abs(result.overall["bias"]) < 0.02
    assert result.bands["bias"][0] > 0 > result.bands["bias"][-1]  # a posterior mean shrinks
    assert (result.people["truth"].mean(), result.people["truth"].std()) == pytest.approx((0, 1), abs=0.03)


@pytest.mark.parametrize("rate", [0.6, 0.7, 0.8])
def test_gentle_holds_its_rate(bank, rate):
    result = simulate(bank, f"gentle:{rate}", 1500, 20)
    assert result.overall["failure_rate"] == pytest.approx(1 - rate, abs=0.015)
    assert abs(result.bands["failure_rate"][1:-1] - (1 - rate)).max() < 0.06


def test_what_is_simulated_is_what_an_interview_does(bank):
    result = simulate(bank, "kl", 5, precision=0.4)
    for row in result.people.to_dicts():
        interview = Interview(bank, "kl", precision=0.4)
        for item, response in result.log.filter(person=row["person"])["item", "response"].rows():
            assert interview.next().item == item
            interview.answer(item, response)
        assert (interview.next(), interview.result.ended, row["ended"]) == (None, "precision", "precision")
        assert (interview.result.value, row["standard_error"] <= 0.4) == (
            pytest.approx(row["estimate"]),
            True,
        )


def test_a_decision_comes_sooner_far_from_the_mark(bank):
    result = simulate(bank, "fisher", 1500, 30, pass_mark=0)
    lengths, decided = result.bands["questions"], result.people.filter(ended="decision")
    assert max(lengths[0], lengths[-1]) < lengths[5] / 3
    assert ((decided["estimate"] > 0) != (decided["truth"] > 0)).mean() < 0.025
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["ended"].keys() == {"decision", "length"}


def test_an_exhausted_bank_says_so(bank):
    assert set(simulate(bank, people=5, items=["q1", "q2"]).people["ended"]) == {"exhausted"}


def test_people_depend_on_the_seed_alone(bank):
    one, other = simulate(bank, "random", 1200, 3, threads=1), simulate(bank, "half", 1200, 3, threads=3)
    assert one.people["truth"].equals(other.people["truth"])
    assert one.log.equals(simulate(bank, "random", 1200, 3, threads=3).log)


def test_a_simulated_log_gives_its_bank_back(bank, content):
    log = simulate(bank, "random", 3000, 60).log
    table = askwise.IRT().fit(log).item_table().join(content, "item").filter(pl.col("b").abs() < 2)
    assert np.corrcoef(table["difficulty"], table["b"])[0, 1] > 0.98
