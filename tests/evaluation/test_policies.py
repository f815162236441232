import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import sem

import askwise
from askwise import InputError
from askwise.evaluation.comparison import summarise
from askwise.evaluation.replay import Sheet, Trace, replay
from askwise.policies.catalogue import make_policy


@pytest.fixture(scope="module")
def comparison(exam):
    return askwise.compare(exam, questions=8)


def test_policies_do_what_they_promise(comparison):
    results = {row["policy"]: row for row in comparison.results.to_dicts()}
    assert results["precise"]["difference"] < -2 * results["precise"]["paired_standard_error"]
    assert results["precise"]["questions_to_match_random"] <= 6
    assert (
        results["easiest"]["failure_rate"]
        < results["gentle"]["failure_rate"]
        < results["random"]["failure_rate"]
    )
    assert results["half"]["failure_rate"] == pytest.approx(0.5, abs=0.05)
    assert (comparison.people, comparison.choice, comparison.exhausted) == (400, 23, 0)
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["metric"] == "log loss"


@pytest.mark.parametrize("policy", ["gentle", "half", "entropy"])
def test_what_is_evaluated_is_what_an_interview_does(exam, exam_model, policy):
    counts, starts = np.array([20, 4]), np.array([0, 30])
    askable = Sheet.of(exam.item.codes, exam.response, starts, counts)
    held_out = Sheet.of(exam.item.codes, exam.response, starts + 20, np.array([10, 3]))
    trace = replay(
        exam_model.start(2), make_policy(policy), "binary", askable, held_out, 6, np.random.default_rng(0)
    )
    for person, held in enumerate([10, 3]):
        own = exam.to_frame()[30 * person : 30 * person + 30]
        interview = askwise.Interview(exam_model, policy, items=own["item"][: counts[person]], questions=6)
        while question := interview.next():
            interview.answer(question.item, own.filter(item=question.item)["response"].item())
        test = own[20 : 20 + held]
        loss = -np.log(abs(1 - test["response"].to_numpy() - interview.predict(test["item"]))).mean()
        assert trace.loss[person, -1] == pytest.approx(loss, rel=1e-5)
        assert trace.responses[person, : counts[person]].tolist() == interview.log["response"].to_list()


def test_nothing_leaks_from_held_out_answers(exam):
    noise = exam.to_frame().with_columns(response=np.random.default_rng(0).integers(0, 2, len(exam)))
    repeated = askwise.compare(pl.concat([noise, noise]), ["precise"], questions=20)
    assert repeated.curves["error"].min() > np.log(2) - 0.002


def test_results_depend_neither_on_threads_nor_on_the_other_policies(exam, comparison):
    alone = askwise.compare(exam, "gentle", questions=8, threads=1)
    assert alone.curves.equals(comparison.curves.filter(pl.col("policy").is_in(["random", "gentle"])))


def test_the_summary_by_hand(exam):
    random, other = (
        np.array([[9.0, 6, 4], [9, 8, 6], [6, 4, 5]]),
        np.array([[9.0, 3, 1], [9, 7, 2], [6, 5, 3]]),
    )
    responses = np.array([[1, 0], [0, 0], [1, np.nan]])
    traces = {
        "random": Trace(random, responses),
        "good": Trace(other, responses),
        "bad": Trace(random + 1, responses),
    }
    comparison = summarise(exam, traces, np.array([5, 2, 1]), 5)
    good = comparison.results.row(1, named=True)
    assert (good["error"], good["difference"], good["failure_rate"]) == (2, -3, 3 / 5)
    assert good["paired_standard_error"] == pytest.approx(sem(other[:, 2] - random[:, 2]))
    assert comparison.results["questions_to_match_random"].to_list() == [2, 1, None]
    assert (comparison.choice, comparison.exhausted) == (2, 2 / 3)


def test_the_standard_error_of_an_rmse_matches_the_bootstrap(ratings):
    rng = np.random.default_rng(0)
    loss = rng.gamma(2, 3, (500, 2))
    comparison = summarise(askwise.read(ratings), {"random": Trace(loss, loss[:, :1])}, np.ones(500, int), 5)
    resampled = np.sqrt(rng.choice(loss[:, 1], (4000, 500)).mean(axis=1))
    assert comparison.results["standard_error"][0] == pytest.approx(resampled.std(), rel=0.05)


def test_a_sparse_log_says_how_much_choice_there_was(ratings):
    comparison = askwise.compare(ratings[:2400], questions=50)
    assert comparison.questions < 20
    assert comparison.choice < 10
    assert comparison.exhausted > 0.9
    assert comparison.results["failure_rate"].is_null().all()


def test_a_small_bank_gets_a_test_short_enough_to_tell_policies_apart():
    assert askwise.compare(askwise.simulate_exam(50, 20), "precise").questions == 7


def test_bad_requests(exam, ratings):
    single = ratings.unique("person", maintain_order=True)
    for data, settings, message in [
        (exam, {"questions": 0}, "number of questions"),
        (exam, {"policies": ["best"]}, "no policy"),
        (ratings, {"policies": ["gentle"]}, "'gentle' needs"),
        (ratings.filter(pl.col("person") < 3), {}, "3 people are too few"),
        (single, {}, "too few people have answered two"),
    ]:
        with pytest.raises(InputError, match=message):
            askwise.compare(data, **settings)


def test_the_frontier_and_the_recommendation(exam):
    def trace(loss, failed):
        return Trace(np.c_[np.ones(100), loss], 1.0 * (np.arange(100) >= failed)[:, None])

    noise = np.tile([-0.1, 0.1], 50)
    traces = {"random": trace(0.9 + noise, 40), "best": trace(0.5 + 0 * noise, 50)}
    traces |= {"close": trace(0.51 + noise, 30), "kind": trace(0.8 + noise, 10)}
    comparison = summarise(exam, traces, np.ones(100, int), 5)
    assert (comparison.frontier["policy"].to_list(), comparison.recommended["policy"]) == (
        ["kind", "close", "best"],
        "close",
    )


def test_skips_waste_questions_and_batches_stay_close(ratings):
    plain, fixed, skipping = (
        askwise.compare(ratings, "precise", 4, **options).results["error"][1]
        for options in ({}, {"batch": 4}, {"skips": True})
    )
    assert (fixed == pytest.approx(plain, abs=0.03), skipping > plain + 0.05) == (True, True)
