import numpy as np
import polars as pl
import pytest

from askwise import Factorization, InputError, Interview, read
from askwise.interview.step import Sitting
from askwise.policies.catalogue import POLICIES, make_policy


def finish(interview, response=1):
    while question := interview.next():
        interview.answer(question.item, response)
    return interview.log


@pytest.mark.parametrize(
    "policy", [name for name in POLICIES if name not in ("progress", "zpdes", "mastery", "gain")]
)
def test_each_allowed_item_is_asked_once(exam_model, policy):
    log = finish(Interview(exam_model, policy, items=["q3", "q1", "q2", "q1"]))
    assert sorted(log["item"]) == ["q1", "q2", "q3"]
    if policy != "thompson":
        assert log["probability"].to_list() == ([1 / 3, 1 / 2, 1] if policy == "random" else [1, 1, 1])


def test_the_recorded_probability_is_the_real_one(exam_model):
    allowed = np.tile([True, False, True, True, False], (30_000, 1))
    allowed[-1] = False
    sitting = Sitting(exam_model.start(30_000), np.tile(np.arange(5), (30_000, 1)), allowed)
    asked = sitting.ask(make_policy("random"), np.random.default_rng(0))
    assert (set(asked.probability[:-1]), asked.probability[-1]) == ({1 / 3}, 0)
    np.testing.assert_allclose(np.bincount(asked.item[:-1]) / 30_000, [1 / 3, 0, 1 / 3, 1 / 3], atol=0.01)


def test_a_question_stays_until_it_is_answered(exam_model):
    interview = Interview(exam_model, "random")
    assert len({interview.next() for _ in range(20)}) == 1


def test_a_seed_fixes_the_draws_and_no_seed_does_not(exam_model):
    first, second, third, fourth = (
        finish(Interview(exam_model, "random", seed=seed))["item"] for seed in (3, 3, None, None)
    )
    assert first.equals(second)
    assert not third.equals(fourth)


def test_default_policies(exam_model, ratings_model):
    for model, name in (exam_model, "gentle"), (ratings_model, "precise"):
        default, named = (
            finish(Interview(model, policy, questions=6, person="a")) for policy in (None, name)
        )
        assert default.equals(named)
        assert len(default) == 6


def test_all_right_or_all_wrong_stays_finite_and_on_its_side(exam_model):
    best, worst, before = Interview(exam_model), Interview(exam_model), Interview(exam_model).predict()
    finish(best, True), finish(worst, 0)
    assert (
        (worst.predict() > 0) & (worst.predict() < before) & (before < best.predict()) & (best.predict() < 1)
    ).all()


def test_a_new_persons_ratings_are_learned(ratings):
    model = Factorization().fit(ratings.filter(pl.col("person") >= 20))
    errors = []
    for _, own in ratings.filter(pl.col("person") < 20).group_by("person"):
        answers = dict(own.cast({"item": str}).select("item", "response").rows())
        interview = Interview(model, items=own["item"], questions=8)
        while question := interview.next():
            interview.answer(question.item, answers[question.item])
        errors += list(interview.predict(own["item"]) - own["truth"].to_numpy())
    assert np.sqrt(np.mean(np.square(errors))) < 0.35 * ratings["truth"].std()


def test_an_answer_that_was_not_asked_has_no_probability(exam_model):
    interview = Interview(exam_model, items=["q1", "q2"], person=7.0)
    interview.next()
    interview.answer("q9", 0)
    interview.answer(item := interview.next().item, 1)
    assert interview.log.rows() == [("7", "q9", 0, 0, None), ("7", item, 1, 1, 1)]


def test_logs_can_be_refitted(exam_model):
    logs = pl.concat(finish(Interview(exam_model, questions=5), person % 2) for person in range(6))
    assert (
        Factorization().fit(logs).summary().items() >= {"people": 6, "answers": 30, "task": "binary"}.items()
    )


def test_a_refit_leaves_an_interview_under_way_alone(exam, ratings):
    model = Factorization().fit(exam)
    interview = Interview(model)
    before = interview.predict(["q2"])
    model.fit(ratings)
    assert interview.predict(["q2"]) == before


def test_a_bad_answer_is_refused_and_changes_nothing(exam_model):
    interview = Interview(exam_model)
    interview.answer("q1", 1)
    question, before = interview.next(), interview.belief
    for item, response, message in [
        ("q1", 1, "already answered"),
        ("q99", 1, "no item called 'q99'"),
        ("q2", 4, "1 or 0"),
        ("q2", float("nan"), "must be a number"),
        ("q2", "yes", "must be a number"),
    ]:
        with pytest.raises(InputError, match=message):
            interview.answer(item, response)
    assert (interview.next(), interview.belief is before, len(interview.log)) == (question, True, 1)


def test_bad_settings_are_refused(exam_model, ratings):
    for settings, message in (
        ({"items": []}, "at least one"),
        ({"items": ["zz"]}, "'zz'"),
        ({"questions": -1}, "questions"),
    ):
        with pytest.raises(InputError, match=message):
            Interview(exam_model, **settings)
    stars = Factorization().fit(ratings.with_columns(pl.col("response").round().clip(1, 5)))
    with pytest.raises(InputError, match="from 1 to 5"):
        Interview(stars).answer(3, 80)
    with pytest.raises(InputError, match="far off"):
        Interview(Factorization().fit(ratings)).answer(3, 999)
    with pytest.raises(InputError, match="whether the rating is 4 or more"):
        Interview(Factorization().fit(read(ratings, positive_from=4))).answer(3, 5)
