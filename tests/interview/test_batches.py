"""Batches, skips, and saving an interview under way."""

import json

import numpy as np
import polars as pl
import pytest

from askwise import IRT, Factorization, InputError, Interview, Rules


def test_a_batch_has_no_near_duplicates(ratings):
    best = Interview(Factorization().fit(ratings)).next().item
    twins = [ratings.filter(item=int(best)).with_columns(item=pl.lit(100 + k, pl.Int64)) for k in range(3)]
    batch = Interview(Factorization().fit(pl.concat([ratings, *twins]))).batch(8)
    assert len({question.item for question in batch}) == 8
    assert sum(question.item in (best, "100", "101", "102") for question in batch) <= 1


def test_a_joint_batch_teaches_more_than_the_best_items_alone():
    slopes = np.repeat([[2.0, 0], [0, 1.5]], 10, axis=0) * np.linspace(1, 2, 20)[::-1, None]
    model = IRT.read_bank(
        pl.DataFrame(slopes, ["a1", "a2"]).with_columns(d=np.tile([-1, 0, 1, 0.5], 5)).with_row_index("item")
    )
    alone = np.argsort(-model.start().forecast().information[0])[:4]
    assert (alone < 10).all()
    assert sum(int(question.item) >= 10 for question in Interview(model, "entropy").batch(4)) in (1, 2)


def test_a_batch_stays_until_it_is_answered_and_keeps_the_rules(bank, content):
    interview = Interview(bank, "random", questions=6, rules=Rules(content, quotas="area:*=2"))
    first = interview.batch(4)
    interview.answer(first[2].item, 1)
    assert (interview.next(), interview.batch(3)) == (first[0], [*first[:2], first[3]])
    batch = interview.batch(99)
    assert len(batch) == 5
    for question in batch:
        interview.answer(question.item, 0)
    assert (interview.batch(2), interview.result.ended) == ([], "length")
    assert sorted(interview.log.join(content, "item")["area"]) == list("xxyyzz")
    assert not interview.log["probability"].has_nulls()


def test_a_skip_teaches_nothing_and_familiar_items_are_preferred(ratings):
    rare = (pl.col("item") < 30) & (pl.col("person") % 4 > 0)
    model = Factorization().fit(ratings.filter(~rare))
    interview = Interview(model, "familiar")
    before, batch = interview.predict(), interview.batch(6)
    assert all(int(question.item) >= 30 for question in batch)
    interview.skip(batch[0].item)
    assert np.array_equal(interview.predict(), before)
    assert (interview.log["response"][0], batch[0] in interview.batch(6)) == (None, False)


@pytest.mark.parametrize("name", ["bank", "exam_model", "ratings_model"])
def test_a_resumed_interview_goes_on_exactly_as_it_would_have(request, name):
    model, logs = request.getfixturevalue(name), []
    rules = Rules(enemies=[model.items.names[:9]], among=3)
    for resumes in False, True:
        interview = Interview(
            model, "thompson", model.items.names[:25], 2**70, 8, "p", rules=rules, precision=0.01
        )
        while batch := interview.batch(2):
            if resumes:
                interview = Interview.from_json(interview.to_json(), model)
                assert interview.pending == batch
            interview.skip(batch[0].item) if len(interview.log) == 3 else interview.answer(batch[0].item, 1)
        logs.append(interview.log)
    assert (logs[0].equals(logs[1]), len(logs[0])) == (True, 8)


def test_what_cannot_be_resumed_is_named(exam, exam_model):
    interview = Interview(exam_model)
    interview.answer(interview.next().item, 1)
    saved = interview.to_json()
    for text, model, message in [
        (saved, Factorization().fit(exam.take(np.arange(3000))), "another model"),
        (Interview(exam_model).to_json(), IRT().fit(exam), "another model"),
        (saved[:-9], exam_model, "damaged"),
        (json.dumps(json.loads(saved) | {"format": 9}), exam_model, "later release"),
        (Interview(exam_model, lambda forecast, _: forecast.chance).to_json(), exam_model, "Pass it again"),
    ]:
        with pytest.raises(InputError, match=message):
            Interview.from_json(text, model)


def test_a_function_of_ones_own(bank):
    costs = np.arange(300.0)
    assert Interview(bank, lambda forecast, _: -abs(costs[forecast.items] - 7)).next() == ("q7", 1)
    with pytest.raises(InputError, match=r"shape \(1, 300\), and no NaN"):
        Interview(bank, lambda forecast, _: forecast.chance * np.nan).next()
