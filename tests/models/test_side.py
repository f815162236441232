"""Context, attributes and implicit feedback, on simulations in which they matter."""

import tracemalloc

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import Factorization, InputError, Interview
from askwise.fm.methods import METHODS

RNG = np.random.default_rng(0)
JOB, AGE, TAGS = RNG.integers(3, size=600), RNG.uniform(20_000, 70_000, 600), RNG.random((80, 4)) < 0.5
PEOPLE = pl.DataFrame({"id": range(600), "job": np.array(["cook", "nurse", "pilot"])[JOB], "income": AGE})
ITEMS = pl.DataFrame({"id": range(80), "tags": ["|".join(np.array(list("abcd"))[own]) for own in TAGS]})
TASTE, APPEAL = JOB - 1 + RNG.normal(0, 0.2, 600), TAGS @ [1, -1, 0.5, 0] + RNG.normal(0, 0.2, 80)


@pytest.fixture(scope="module")
def table():
    """People from 500 up and items from 70 up are left for testing."""
    rng = np.random.default_rng(1)
    person, item, out = (
        rng.integers(600, size=12_000),
        rng.integers(80, size=12_000),
        rng.integers(2, size=12_000),
    )
    day = rng.integers(200, size=12_000)
    truth = TASTE[person] * APPEAL[item] + AGE[person] / 30_000 + (out - 0.5) * (1 + APPEAL[item]) + day / 200
    columns = {"person": person, "item": item, "response": truth + rng.normal(0, 0.4, 12_000), "truth": truth}
    return pl.DataFrame(
        columns | {"place": np.array(["home", "cinema"])[out], "when": np.datetime64("2020-01-01") + day}
    )


def known(table):
    return table.filter(pl.col("person") < 500, pl.col("item") < 70)


def described(table, people=PEOPLE, items=ITEMS):
    return askwise.read(table, context="place,when", person_features=people, item_features=items)


def error(model, table, rows=None):
    return (
        (model.predict(table if rows is None else rows)["prediction"] - table["truth"]) ** 2
    ).mean() ** 0.5


@pytest.fixture(scope="module")
def model(table):
    return Factorization().fit(described(known(table)))


@pytest.mark.parametrize("inference", METHODS)
def test_every_method_uses_all_of_it_and_saves_it(table, inference, tmp_path):
    train, model = known(table)[:7000], Factorization(inference=inference)
    model.fit(described(train)).save(tmp_path / "model")
    assert error(model, known(table)[7000:]) < 0.3
    assert error(model, table.filter(pl.col("person") >= 500, pl.col("item") < 70)) < 0.4
    assert error(model, table.filter(pl.col("person") < 500, pl.col("item") >= 70)) < 0.5
    assert askwise.load(tmp_path / "model").predict(table).equals(model.predict(table))


def test_without_it_the_error_is_far_higher(table):
    assert error(Factorization().fit(known(table)[:7000]), known(table)[7000:]) > 0.7


def test_attributes_can_come_with_the_rows_to_predict(table, model):
    partial = Factorization().fit(described(known(table), PEOPLE[:500], ITEMS[:70]))
    np.testing.assert_allclose(partial.predict(described(table)), model.predict(table), atol=1e-4)
    new = table.filter(pl.col("person") >= 500)
    _, lower, upper = model.predict(new)
    assert 0.85 < new["response"].is_between(lower, upper).mean() < 0.97


def test_context_is_needed_to_predict_and_averaged_to_interview(table, model):
    with pytest.raises(InputError, match="place"):
        model.predict(table.drop("place"))
    rows = known(table)[:2000].with_columns(person=pl.lit("new"), item=pl.lit(3))
    assert Interview(model).predict([3])[0] == pytest.approx(
        model.predict(rows)["prediction"].mean(), abs=0.03
    )


def test_an_item_with_no_answers_is_asked_only_by_name(model):
    interview, asked = Interview(model, "random"), set()
    while question := interview.next():
        asked.add(int(question.item))
        interview.answer(question.item, 2)
    assert asked == set(range(70))
    assert Interview(model, items=[75]).next().item == "75"


def test_noise_costs_almost_nothing(ratings):
    rng = np.random.default_rng(0)

    def noisy(table):
        labels = {f"c{size}": rng.integers(size, size=len(table)).astype(str) for size in (2, 10, 100)}
        return table.with_columns(
            n=rng.normal(size=len(table)), **{key: "x" + pl.Series(own) for key, own in labels.items()}
        )

    table, sides = (
        noisy(ratings),
        {
            f"{role}_features": noisy(ratings[[role]].unique(maintain_order=True))
            for role in ("person", "item")
        },
    )
    plain, loaded = (
        askwise.evaluate(data, "fm")["rmse"][0]
        for data in (ratings, askwise.read(table, context="n,c2,c10,c100", **sides))
    )
    assert loaded < plain + 0.003


def test_what_people_answer_tells_what_they_like():
    rng = np.random.default_rng(0)
    side = rng.choice([-1, 1], 3000)
    person = np.repeat(np.arange(3000), 3)
    item = 2 * rng.integers(20, size=9000) + (rng.random(9000) < 0.5 + 0.3 * side[person])
    table = pl.DataFrame({"person": person, "item": item, "response": side[person] + rng.normal(size=9000)})
    without, with_it = (
        askwise.evaluate(table, "fm", implicit=implicit)["rmse"][0] for implicit in (False, True)
    )
    assert with_it < without - 0.015


def test_attributes_are_not_copied_per_row():
    rng, exam = np.random.default_rng(0), askwise.simulate_exam(people=4000, items=50).to_frame()
    tags = ["|".join(map(str, rng.choice(1000, 500, replace=False))) for _ in range(50)]
    answers = askwise.read(exam, item_features=exam[["item"]].unique().with_columns(tags=pl.Series(tags)))
    Factorization(sweeps=1).fit(answers)  # compiles
    tracemalloc.start()
    Factorization(sweeps=1).fit(answers)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(exam) * 500 / 2
