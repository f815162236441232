"""What every model must do."""

import pickle

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import InputError
from askwise.models.catalogue import MODELS, make_model
from askwise.models.irt.families import FAMILIES
from askwise.policies.catalogue import POLICIES

STATIC = [name for name, (kind, _) in MODELS.items() if not kind.traces]  # tests/tracing has the others
CASES = [(name, "binary") for name in STATIC] + [
    (name, "ordinal" if name in FAMILIES else "numeric")
    for name in STATIC
    if name not in ("rasch", "2pl", "3pl")
]


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request):
    return request.param


@pytest.fixture(scope="module")
def table(case, exam, ratings):
    ratings = ratings.cast({"person": str, "item": str})
    levels = ratings.with_columns(pl.col("response").round().clip(1, 5))
    return {"binary": exam.to_frame(), "numeric": ratings, "ordinal": levels}[case[1]]


@pytest.fixture(scope="module")
def name(case):
    return case[0]


@pytest.fixture(scope="module")
def model(name, table):
    return make_model(name).fit(table)


@pytest.fixture
def with_intervals(model, name, table):
    if name == "sgd":
        assert model.predict(table).null_count().row(0) == (0, len(table), len(table))
        pytest.skip("point estimates have no intervals")


def test_predictions_follow_the_rows(model, table):
    predicted = model.predict(table)
    assert predicted.columns[:3] == ["prediction", "lower", "upper"]
    assert (
        (predicted["lower"] <= predicted["prediction"]) & (predicted["prediction"] <= predicted["upper"])
    ).all()
    assert model.predict(table.reverse().drop("response")).reverse().equals(predicted)
    assert model.predict(askwise.read(table)).equals(predicted)
    assert model.predict(table[5:6]).equals(predicted[5:6])
    assert model.predict(table.clear()).shape == (0, predicted.width)


def test_a_higher_level_is_wider(model, table, with_intervals):
    narrow, wide = model.predict(table, 0.5), model.predict(table, 0.99)
    gains = np.array([narrow["lower"] - wide["lower"], wide["upper"] - narrow["upper"]])
    assert (gains >= 0).all() and (gains > 0).mean() > (0.3 if model.task == "ordinal" else 0.999)
    with pytest.raises(InputError, match="between 0 and 1"):
        model.predict(table, 90)


@pytest.mark.parametrize("role", ["person", "item"])
def test_an_unseen_id_gets_the_prior_and_is_counted(model, table, role, caplog, with_intervals):
    everyone = table.select(pl.col("person").unique(maintain_order=True)).join(
        table.select(pl.col("item").unique(maintain_order=True)), how="cross"
    )
    known, new = model.predict(everyone), model.predict(everyone.with_columns(pl.lit("new").alias(role)))
    assert new["prediction"].mean() == pytest.approx(
        known["prediction"].mean(), abs=0.1 if model.task == "ordinal" else 0.02
    )
    assert (new["upper"] - new["lower"]).mean() > 1.02 * (known["upper"] - known["lower"]).mean()
    assert f"{len(everyone):,} rows of {len(everyone):,} with a" in caplog.text


def test_no_known_id_is_an_error(model):
    with pytest.raises(InputError, match=r"knows none.*right model"):
        model.predict(pl.DataFrame({"person": ["x"], "item": ["y"]}))


def test_a_new_interview_predicts_as_for_an_unseen_person(model):
    unseen = model.predict(pl.DataFrame({"person": "new", "item": model.items.names}))["prediction"]
    np.testing.assert_allclose(
        askwise.Interview(model).predict(), unseen, atol=1e-3 if model.task == "ordinal" else 1e-5
    )


def test_save_and_load(model, table, tmp_path):
    model.save(tmp_path / "first")
    loaded = askwise.load(tmp_path / "first")
    loaded.save(tmp_path / "second")
    assert loaded.predict(table).equals(model.predict(table))
    assert loaded.start().state() == model.start().state()
    assert loaded.summary() == model.summary()
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_model_can_go_to_another_process(model, table):
    assert pickle.loads(pickle.dumps(model)).predict(table).equals(model.predict(table))


def test_the_same_seed_gives_the_same_model(name, model, table):
    assert make_model(name, threads=1).fit(table).predict(table).equals(model.predict(table))


def test_nothing_to_learn_is_an_error(name, table):
    for rows, message in [
        (table.clear(), "has no rows"),
        (table.with_columns(response=1), "every response is 1|needs 2 to 50 distinct"),
        (table.with_columns(response=None), "has no responses"),
    ]:
        with pytest.raises(InputError, match=message):
            make_model(name).fit(rows)
    with pytest.raises(InputError, match="not fitted"):
        make_model(name).predict(table)


def test_scores_follow_the_answers_and_agree_with_an_interview(model, table):
    scores = model.score(table)
    means = table.group_by("person", maintain_order=True).agg(pl.col("response").mean(), pl.len())
    assert (scores["person"].equals(means["person"]), (scores["answers"] == means["len"]).all()) == (
        True,
        True,
    )
    assert np.corrcoef(scores["expected_score"], means["response"])[0, 1] > (
        0.7 if model.task == "ordinal" else 0.85
    )
    interview = askwise.Interview(model)
    for item, response in table.filter(person=scores["person"][0])["item", "response"].rows():
        interview.answer(item, response)
    assert (
        abs(interview.predict().mean() - scores["expected_score"][0]) < 0.3 * scores["expected_score_se"][0]
    )


def test_the_table_of_items(model):
    table = model.item_table()
    assert (table["item"].to_list(), table.columns[-1]) == (model.items.names, "flag")
    assert table["answers"].sum() == model.summary()["answers"]


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_runs_or_is_refused_by_name(model, policy):
    teaches = policy in ("progress", "zpdes", "mastery", "gain")
    if teaches or (policy in ("easiest", "half", "target", "gentle") and model.task != "binary"):
        with pytest.raises(InputError, match=f"'{policy}' needs"):
            askwise.simulate(model, policy)
        return
    result = askwise.simulate(model, policy, people=60, questions=6).people
    assert (result["questions"] == 6).all()
    assert result["standard_error"].mean() < model.start().estimate().error[0]
