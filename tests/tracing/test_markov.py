from itertools import product

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import BKT

RATES = {"prior": 0.3, "learn": 0.15, "forget": 0.05, "guess": 0.2, "slip": 0.1}


def one_skill(rates):
    return BKT.from_skills(pl.DataFrame([{"skill": "s"} | rates]))


def attempts(sequences):
    return pl.DataFrame(
        [(k, "s", y) for k, own in enumerate(sequences) for y in own],
        ["person", "item", "correct"],
        orient="row",
    )


@pytest.mark.parametrize("case", [0, 1])
def test_against_pybkt_and_hmmlearn(reference, case):
    saved = reference("bkt_reference")
    wanted, table = saved["cases"][case], attempts(saved["sequences"])
    model = one_skill(wanted["params"])
    chance, mastery = model.predict(table)["prediction"].to_numpy(), model.mastery(table)
    np.testing.assert_allclose(chance, np.concatenate(wanted["pybkt"]["p_correct"]), atol=1e-6)
    np.testing.assert_allclose(mastery["mastery"], np.concatenate(wanted["pybkt"]["p_known"]), atol=1e-6)
    np.testing.assert_allclose(
        mastery["smoothed"], np.concatenate(wanted["hmmlearn"]["smoothed_p_known"]), atol=1e-6
    )
    likelihood = np.log(abs(1 - table["correct"].to_numpy() - chance)).sum()
    assert likelihood == pytest.approx(wanted["hmmlearn"]["loglik"], abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_against_every_path(seed):
    rng = np.random.default_rng(seed)
    prior, learn, forget, guess, slip = values = rng.uniform(0.02, 0.45, 5)
    answers, paths = rng.integers(2, size=8), np.array(list(product([0, 1], repeat=8)))
    known = np.column_stack([np.full(len(paths), prior), np.where(paths[:, :-1], 1 - forget, learn)])
    weights = (abs(1 - paths - known) * abs(1 - answers - np.where(paths, 1 - slip, guess))).prod(axis=1)
    found = one_skill(dict(zip(RATES, values, strict=True))).mastery(attempts([answers.tolist()]))
    np.testing.assert_allclose(found["smoothed"], weights @ paths / weights.sum())


def test_em_recovers_the_rates():
    rng, steps = np.random.default_rng(0), []
    known = rng.random(4000) < RATES["prior"]
    for _ in range(20):
        steps.append(rng.random(4000) < np.where(known, 1 - RATES["slip"], RATES["guess"]))
        known = rng.random(4000) < np.where(known, 1 - RATES["forget"], RATES["learn"])
    table = attempts(np.transpose(steps).tolist())
    assert BKT().fit(table).skill_table().drop("skill").row(0, named=True) == pytest.approx(RATES, abs=0.02)
    assert BKT(forgetting=False).fit(table).skill_table()["forget"][0] == 0


@pytest.mark.parametrize("answers", [[1], [0], [1, 1, 0, 0, 0], [1, 0] * 100, [0] * 50, [1] * 40 + [0] * 40])
def test_a_rare_skill_stays_sane(practice, answers):
    rare = pl.DataFrame({"person": "x", "item": "odd", "skill": "rare", "correct": answers})
    model = BKT().fit(pl.concat([practice.drop("timestamp"), rare]))
    for table in model.skill_table(), model.item_table():
        assert (table["guess"] + table["slip"] < 1).all()
    wrong, right = (model.score(rare[:1].with_columns(correct=y))["mastery_rare"][0] for y in (0, 1))
    assert wrong < right


def test_unsound_rates_are_refused():
    with pytest.raises(askwise.InputError, match="together below 1"):
        one_skill(RATES | {"guess": 0.95})
