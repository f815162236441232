from collections import Counter

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import BKT, KTM, Interview, Learners


def tutor(**learn):
    rates = {"skill": list(learn), "learn": list(learn.values())}
    return BKT.from_skills(pl.DataFrame(rates | {"prior": 0.2, "forget": 0, "guess": 0.2, "slip": 0.1}))


def after(model, policy, seed=0, **answers):
    interview = Interview(model, policy, questions=99, seed=seed)
    for item, responses in answers.items():
        for response in responses:
            interview.answer(item, int(response))
    return interview.next()


@pytest.mark.parametrize("policy", ["progress", "zpdes"])
def test_draws_follow_progress_with_the_recorded_probabilities(policy):
    model = tutor(flat=0.1, rising=0.1, done=0.1)
    drawn = [after(model, policy, seed, flat="010010", rising="000011", done="1111") for seed in range(300)]
    shares = Counter(question.item for question in drawn)
    assert shares["rising"] > 3 * max(shares["flat"], shares["done"])
    for question in drawn:
        assert shares[question.item] / 300 == pytest.approx(question.probability, abs=0.06)


def test_progress_is_epsilon_greedy():
    question = after(tutor(a=0.1, b=0.1), "progress:2:0.01", a="0110", b="1001")
    assert question.probability == pytest.approx(0.5)
    question = after(tutor(a=0.1, b=0.1), "progress:2:0.01", a="0110", b="0001")
    assert (question.item, question.probability) == ("b", pytest.approx(0.995))


def test_mastery_moves_on_at_the_threshold():
    model = tutor(a=0.1, b=0.1)
    assert [after(model, "mastery", a=answers).item for answers in ("11", "111")] == ["a", "b"]


def test_the_expected_gain_of_bkt_is_its_learning_rate_on_what_is_unknown():
    model = tutor(slow=0.05, quick=0.3)
    np.testing.assert_allclose(model.start().gains(), [[0.8 * 0.05, 0.8 * 0.3]])
    assert [after(model, "gain", quick=answers).item for answers in ("0", "111")] == ["quick", "slow"]


@pytest.mark.parametrize("policy", ["progress:3:0.001", "zpdes", "mastery"])
def test_a_skill_waits_for_its_prerequisite(practice, policy):
    model = BKT(prerequisites={"s1": ["s2"], "s3": ["s2"], "s4": ["s2"]}).fit(
        practice.with_columns(pl.col("skill").str.head(2))
    )
    skills = dict(model.item_table()["item", "skill"].rows())
    assert {skills[after(model, policy, seed, q7="010").item] for seed in range(10)} == {"s2"}


@pytest.mark.parametrize("tracer", [BKT, KTM])
def test_teaching_beats_the_baselines_on_learners_of_another_family(tracer):
    learners = Learners(seed=1)
    model = tracer(prerequisites=learners.prerequisites).fit(learners.practise(300))

    def gain(policy):
        return askwise.simulate(model, policy, 60, 80, learners=learners).overall["gain"]

    assert min(map(gain, ["progress", "gain"])) > max(map(gain, ["random", "easiest", "ordered"])) + 0.04


def test_learners_need_prerequisites_and_forget():
    def gain(items, **options):
        people = Learners(skills=3, items=1, **options).imagine(2000, np.random.default_rng(0))
        before = people.value()
        for item in items:
            people.respond(np.full(2000, item), np.ones(2000, bool))
        return (people.value() - before).mean()

    in_order = [0] * 15 + [2] * 15
    assert gain(in_order) > gain(in_order[::-1]) + 0.04
    assert gain(in_order) > gain(in_order, forgetting=0.2) + 0.04


def test_learners_drawn_from_a_tracer_learn_at_its_rate():
    found = askwise.simulate(tutor(a=0.5), "random", 2000, 5, learners=tutor(a=0.1)).overall
    assert found["gain"] == pytest.approx(0.7 * 0.8 * (1 - 0.9**5), abs=3 * found["gain_se"])
