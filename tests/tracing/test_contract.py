"""What every tracer must do."""

import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import InputError, Interview
from askwise.models.catalogue import MODELS, make_model
from askwise.policies.catalogue import POLICIES

ROWS = st.lists(
    st.tuples(
        st.sampled_from(["a", "b"]),
        st.sampled_from(["q1", "q2", "q3", "q9", "new"]),
        st.sampled_from(["s1", "s2", "s1|s2", "other", None]),
        st.integers(0, 1),
        st.integers(0, 4),
    ),
    max_size=25,
)


@pytest.fixture(scope="module", params=[name for name, (kind, _) in MODELS.items() if kind.traces])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, practice):
    return make_model(name, threads=1).fit(practice)


def chances(model, table):
    return model.predict(table)["prediction"].to_numpy()


@given(ROWS, st.integers(0, 100))
def test_an_answer_changes_no_prediction_up_to_its_own(model, practice, rows, at):
    table = pl.DataFrame([("a", "q1", "s1", 1, 0), *rows], practice.columns, orient="row")
    row, person, time = np.arange(len(table)), table["person"].to_numpy(), table["timestamp"].to_numpy()
    at %= len(table)
    changed = table.with_columns(correct=table["correct"].to_numpy() ^ (row == at))
    later = (person == person[at]) & ((time > time[at]) | ((time == time[at]) & (row > at)))
    before, after = (model.predict(own).to_numpy()[~later] for own in (table, changed))
    np.testing.assert_array_equal(before, after)


@given(
    st.lists(st.tuples(st.integers(1, 24), st.integers(0, 1), st.integers(0, 10**6)), min_size=1, max_size=12)
)
def test_live_predictions_equal_those_of_a_batch(model, steps):
    interview, rows, live, now = Interview(model, "random", questions=99), [], [], 1.7e9
    for number, response, gap in steps:
        interview.wait(now := now + gap)
        interview = Interview.from_json(interview.to_json(), model)
        live.append(interview.predict([item := f"q{number}"])[0])
        interview.answer(item, response)
        rows.append({"person": "ada", "item": item, "correct": response, "timestamp": now})
    np.testing.assert_allclose(live, chances(model, pl.DataFrame(rows)), atol=1e-6)
    assert interview.result.value == pytest.approx(model.score(pl.DataFrame(rows))["expected_score"][0])


def test_history_beats_the_items_rates_on_new_people(model, practice):
    new = askwise.Learners(skills=4, items=6).practise(people=200, questions=30, seed=1).drop("skill")
    rates = practice.group_by("item").agg(rate=pl.col("correct").mean())
    plain = new.join(rates, on="item", maintain_order="left")["rate"].to_numpy()
    own, usual = (
        -np.log(abs(1 - new["correct"].to_numpy() - p)).mean() for p in (chances(model, new), plain)
    )
    assert own < usual - 0.01


def test_unsorted_times_are_sorted_and_the_output_keeps_the_inputs_order(model, practice):
    order = np.random.default_rng(0).permutation(len(practice))
    np.testing.assert_allclose(chances(model, practice[order]), chances(model, practice)[order], atol=1e-6)


def test_an_answer_written_once_for_each_skill_counts_once(name, model, practice):
    repeated = practice.with_row_index().with_columns(pl.col("skill").str.split("|")).explode("skill")
    assert len(repeated) > len(practice)
    refitted = make_model(name, threads=1).fit(repeated)
    np.testing.assert_allclose(
        chances(refitted, repeated), chances(model, practice)[repeated["index"]], atol=1e-5
    )


def test_a_row_with_no_response_teaches_nothing(model, practice):
    own = practice[:30].with_columns(correct=pl.when(pl.int_range(30) != 7).then("correct"))
    np.testing.assert_allclose(np.delete(chances(model, own), 7), chances(model, own.drop_nulls()), atol=1e-6)


def test_a_long_sequence_is_one_history(model):
    interview, answers = (
        Interview(model, "random", questions=999),
        np.random.default_rng(0).integers(2, size=230),
    )
    for step, response in enumerate(answers):
        live = interview.predict([item := f"q{step % 24 + 1}"])[0]
        interview.answer(item, response)
    assert chances(model, interview.log)[-1] == pytest.approx(live, abs=1e-6)


def test_right_answers_raise_mastery_and_the_score(model):
    table = pl.DataFrame({"person": ["able"] * 8 + ["weak"] * 8, "item": ["q1", "q2", "q3", "q4"] * 4})
    table = table.with_columns(correct=pl.col("person") == "able")
    able, weak = model.score(table).select("expected_score", "mastery_s1", "mastery_Area (circle)").to_numpy()
    assert (able > weak).all()
    last = model.mastery(table).filter(skill="s1", attempt=8)
    assert last["row"].to_list() == [7, 15]
    assert last["mastery"][0] > last["mastery"][1]


def test_the_file_predicts_alike_and_names_nobody(model, practice, tmp_path):
    model.save(path := tmp_path / "tracer")
    np.testing.assert_allclose(chances(askwise.load(path), practice), chances(model, practice), atol=1e-6)
    with zipfile.ZipFile(path) as archive:
        assert b'"p1"' not in archive.read("askwise.json")


@pytest.mark.parametrize("tracer", [askwise.KTM, askwise.BKT])
def test_threads_make_no_difference(tracer, practice):
    one, two = (tracer(threads=threads).fit(practice).predict(practice) for threads in (1, 2))
    assert one.equals(two)


def test_an_interviews_log_gives_its_predictions_back(model):
    interview, live = Interview(model, "random"), []
    for step in range(8):
        if step % 4 == 0:
            interview.wait(1.7e9 + step * 1e5)
        live.append(interview.predict(["q1"])[0])
        interview.answer("q1", step % 2)
    np.testing.assert_allclose(live, chances(model, interview.log), atol=1e-6)
    (untimed := Interview(model)).answer("q1", 1)
    with pytest.raises(InputError, match="before the first answer"):
        untimed.wait(0)


def test_an_empty_skill_cell_has_its_items_skills(name, model, practice):
    blanked = practice.with_columns(skill=pl.when(pl.col("person") != "p1").then("skill"))
    np.testing.assert_allclose(chances(model, blanked), chances(model, practice))
    assert make_model(name).fit(blanked).item_table()["skill"].equals(model.item_table()["skill"])


def test_partial_credit_is_refused_by_name(name, practice):
    partial = practice.with_columns(correct=pl.col("correct") * 0.75 + (pl.col("item") > "q4") * 0.25)
    with pytest.raises(InputError, match=r"0\.25.*--positive-from"):
        make_model(name).fit(partial)


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_runs_or_is_refused_by_name(name, model, policy):
    doubting = {"gentle", "fisher", "entropy", "variance", "precise", "familiar"}
    if policy in {"kl", "thompson"} | (doubting if name == "dkt" else set()):
        with pytest.raises(InputError, match=policy):
            Interview(model, policy)
    else:  # more questions than items
        log = askwise.simulate(model, policy.replace("target", "target:0.7"), people=3, questions=26).log
        assert len(log) == 78
        assert log["probability"].is_between(0, 1, "right").all()
