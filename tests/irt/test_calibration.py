"""Calibrations of simulated answers, whose truth is known."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

import askwise
from askwise import IRT, Factorization, InputError, Interview
from askwise.irt import covariance


def test_partial_credit_matches_a_brute_force_fit(wide):
    rng, nodes, points = np.random.default_rng(0), np.linspace(-6, 6, 61), np.array([0, 1, 3])

    def logs(abilities, steps):
        gains = (abilities[:, None, None] - steps) * np.diff(points)
        return np.log(softmax(np.pad(gains.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)]), axis=2))

    shares = np.exp(logs(rng.normal(0, 0.7, 500), rng.normal(0, 0.5, (4, 2))))
    answers = (shares.cumsum(axis=2) < rng.random((500, 4, 1))).sum(axis=2)

    def loss(values):
        own = logs(values[-1] * nodes, values[:-1].reshape(4, 2))[:, np.arange(4), answers].sum(axis=2)
        return -logsumexp(own.T, axis=1, b=softmax(-(nodes**2) / 2)).sum()

    best = minimize(loss, np.r_[np.zeros(8), 1])
    model = IRT("partial-credit", priors=False).fit(wide(np.array([1, 2, 4])[answers]))  # nobody used 3
    assert model.summary()["log_likelihood"] == pytest.approx(-best.fun, abs=0.005)
    np.testing.assert_allclose(
        model.item_table()["difficulty_1", "difficulty_2"].to_numpy().ravel(), best.x[:-1], atol=0.005
    )
    assert model.predict(wide([[4, 4, 4, 4]])).columns[3:] == [
        "probability_1",
        "probability_2",
        "probability_4",
    ]


@pytest.mark.parametrize("whole", [True, False])
def test_standard_errors_hold_the_truth_on_sparse_answers(wide, two_pl, monkeypatch, whole):
    monkeypatch.setattr(covariance, "_MOST_VALUES", 1500 if whole else 0)
    answers, slopes, difficulties = two_pl(4000, 200)
    answers[np.random.default_rng(0).random(answers.shape) > 0.15] = np.nan
    table = IRT().fit(wide(answers)).item_table().sort(pl.col("item").str.slice(1).cast(int))
    for name, truth in ("discrimination", slopes), ("difficulty", difficulties):
        assert 0.85 < ((table[name] - truth) / table[f"{name}_se"]).std() < 1.15
    assert table["flag"].is_null().all()
    assert abs(table["infit"] - 1).max() < 0.05


def test_anchors_carry_their_scale_to_an_abler_group(wide, two_pl, tmp_path):
    earlier, slopes, difficulties = two_pl(3000, 30)
    old = IRT().fit(wide(earlier[:, :20]))
    later = two_pl(3000, 30, 1, mean=0.8, spread=1.3)[0]
    later[:, :10] = np.nan
    old.save(tmp_path / "old.askwise")
    for anchors in old, old.item_table(), tmp_path / "old.askwise":
        model = IRT(anchors=anchors).fit(wide(later))
        table = model.item_table().sort(pl.col("item").str.slice(1).cast(int))
        np.testing.assert_allclose(table["difficulty"][:20], old.item_table()["difficulty"])
        assert abs(table["difficulty"] - difficulties)[20:].mean() < 0.08
        assert abs(table["discrimination"] - slopes)[20:].mean() < 0.08
        assert (model.summary()["ability_mean"], model.summary()["ability_sd"]) == pytest.approx(
            (0.8, 1.3), abs=0.08
        )
        assert table["flag"].is_null().all()
    with pytest.raises(InputError, match=r"none of its items.*among the anchors"):
        IRT(anchors=old.item_table()[:10]).fit(wide(later))


@pytest.mark.parametrize(
    "model", [IRT("rasch"), IRT("2pl"), IRT("3pl"), IRT(priors=False), IRT(dimensions=2), Factorization()]
)
def test_odd_items_are_flagged_and_never_asked(wide, two_pl, model, caplog):
    answers = two_pl(300, 15)[0]
    answers[:, 0], answers[:, 1], answers[:, 2], answers[:, 3] = 1, 0, 1 - answers[:, 2], np.nan
    table = model.fit(wide(answers)).item_table()
    flags = {"q0": "always right", "q1": "always wrong", "q2": "reversed", "q3": "never answered"}
    assert dict(table.drop_nulls("flag")["item", "flag"].rows()) == flags
    assert all(name in caplog.text for name in flags)
    assert np.isfinite(model.predict(wide(answers)).to_numpy()).all()
    assert not set(askwise.simulate(model, "random", 50).log["item"]) & set(flags)
    assert Interview(model, items=["q0"]).next().item == "q0"


def test_an_item_of_another_shape_misfits(wide, two_pl):
    answers = two_pl(2000, 20)[0]
    total = answers.sum(axis=1)
    answers[:, 0] = abs(total - np.quantile(total, 0.6)) < 3
    assert IRT().fit(wide(answers)).flags == {"q0": "misfit"}


@pytest.mark.parametrize("kind", ["rasch", "2pl", "3pl"])
@pytest.mark.parametrize("seed", range(5))
def test_a_small_class_stays_finite_and_upright(wide, two_pl, kind, seed):
    answers = two_pl(12, 8, seed)[0]
    model = IRT(kind).fit(wide(answers))
    assert np.corrcoef(model.score(wide(answers))["ability"], answers.sum(axis=1))[0, 1] > 0.3
    assert model.item_table()["discrimination"].abs().max() < 6


@pytest.mark.parametrize("method", ["eap", "map", "ml", "wle"])
def test_all_right_or_all_wrong_is_finite_and_on_its_side(wide, two_pl, method):
    answers = two_pl(300, 10)[0]
    scores = IRT().fit(wide(answers)).score(wide([np.ones(10), np.zeros(10), np.arange(10) % 2]), method)
    (best, worst, middle), errors = scores["ability"], scores["ability_se"]
    assert -6 <= worst < min(middle, 0) <= max(middle, 0) < best <= 6
    assert min(errors[:2]) > errors[2]


def test_a_wrong_answer_on_a_bank_far_too_hard_lowers_the_ability():
    interview = Interview(
        IRT.read_bank(pl.DataFrame({"item": ["a", "b"], "a": 1.0, "b": [8.0, 9.0]})), "fisher"
    )
    interview.answer(interview.next().item, 0)
    assert -0.01 < interview.result.value < 0


@pytest.mark.parametrize("model", [IRT(), Factorization()])
def test_groups_that_share_no_item_are_told(wide, two_pl, model, caplog):
    answers = two_pl(200, 12)[0]
    answers[:100, :6] = answers[100:, 6:] = np.nan
    model.fit(wide(answers))
    assert "2 groups of people share no item" in caplog.text
    caplog.clear()
    answers[0, 0] = 1
    model.fit(wide(answers))
    assert "share no item" not in caplog.text


@pytest.mark.parametrize("kind", ["graded", "partial-credit", "generalized-partial-credit"])
def test_items_may_have_fewer_levels_or_unused_ones(wide, two_pl, kind):
    parts = two_pl(600, 24)[0].reshape(600, 8, 3)
    answers = parts.sum(axis=2)
    answers[:, 0], answers[answers[:, 1] == 1, 1] = parts[:, 0, 0], 0
    model = IRT(kind).fit(wide(answers))
    table, predicted = (
        model.item_table(),
        model.predict(wide(answers))["prediction"].to_numpy().reshape(600, 8),
    )
    assert table["difficulty_2"].is_null().to_list() == [True] + [False] * 7
    np.testing.assert_allclose(predicted.mean(axis=0), answers.mean(axis=0), atol=0.02)
    interview = Interview(model)
    interview.answer("q0", 3)
    assert 0 < interview.result.value < 4


def test_partial_credit_is_a_fraction_or_refused_by_name(wide, two_pl):
    answers = two_pl(200, 32)[0].reshape(200, 8, 4).mean(axis=2)
    predicted = IRT("partial-credit").fit(wide(answers)).predict(wide(answers))
    assert predicted["prediction"].mean() == pytest.approx(answers.mean(), abs=0.01)
    with pytest.raises(InputError, match=r"'0\.25'.*partial-credit"):
        IRT().fit(wide(answers))


@pytest.fixture(scope="module")
def skills():
    rng, needs = np.random.default_rng(0), np.eye(3)[np.arange(30) % 3]
    needs[:3] += np.roll(needs[:3], 1, axis=1)
    abilities = rng.multivariate_normal(np.zeros(3), 0.6 * np.eye(3) + 0.4, 3000)
    slopes = needs * rng.lognormal(0.2, 0.2, needs.shape)
    answers = rng.random((3000, 30)) < expit(abilities @ slopes.T + rng.normal(size=30))
    matrix = pl.DataFrame(needs, ["Area (circle)", "b", "c"]).insert_column(
        0, pl.Series("item", [f"q{k}" for k in range(30)])
    )
    return answers, slopes, abilities, matrix


def test_a_q_matrix_recovers_slopes_correlations_and_abilities(wide, skills):
    answers, slopes, abilities, matrix = skills
    model = IRT(q_matrix=matrix.reverse()).fit(wide(answers))
    names, table = matrix.columns[1:], model.item_table()
    found, errors = (
        table[[f"discrimination_{name}{end}" for name in names]].to_numpy() for end in ("", "_se")
    )
    assert (found[slopes == 0] == 0).all()
    assert 0.7 < ((found - slopes) / errors)[slopes > 0].std() < 1.4
    np.testing.assert_allclose(model.summary()["correlations"], 0.6 * np.eye(3) + 0.4, atol=0.05)
    scores = model.score(wide(answers))
    assert 0.93 < (abs(scores["ability_b"] - abilities[:, 1]) < 1.96 * scores["ability_b_se"]).mean() < 0.97


def test_exploratory_dimensions_recover_the_items_covariances(wide, skills):
    answers, slopes, *_ = skills
    found = IRT(dimensions=3).fit(wide(answers)).item_table().select(r"^discrimination_\d$").to_numpy()
    assert abs(found @ found.T - slopes @ (0.6 * np.eye(3) + 0.4) @ slopes.T).mean() < 0.12


def test_what_several_dimensions_cannot_do_is_named(wide, skills):
    answers, *_, matrix = skills
    for model, message in [
        (IRT("3pl", dimensions=2), "need the 2pl"),
        (IRT(dimensions=99), "from 1 to 30"),
        (IRT(q_matrix=matrix[1:]), "has no row for 1 item, such as 'q0'"),
        (IRT(q_matrix=matrix.with_columns(b=2)), "is not 0 or 1"),
        (IRT(q_matrix=matrix.with_columns(d=0)), "'d' is needed by no answered item"),
    ]:
        with pytest.raises(InputError, match=message):
            model.fit(wide(answers[:100]))


@pytest.mark.parametrize("policy", ["fisher", "gentle"])
def test_an_adaptive_log_shows_no_wrong_keys(bank, policy):
    log = askwise.simulate(bank, policy, 2000, 10, items=bank.items.names[:60]).log
    for model in IRT(anchors=bank), IRT("rasch"), Factorization(2):
        assert "reversed" not in model.fit(log).flags.values()


def test_a_small_class_keeps_some_spread(wide, two_pl):
    spreads = [IRT("rasch").fit(wide(two_pl(12, 6, seed)[0])).summary()["ability_sd"] for seed in range(30)]
    assert 0.4 < min(spreads) < np.median(spreads) < 1.2


def test_many_items_for_few_people_keep_the_scale(wide, two_pl):
    answers = wide(two_pl(30, 200, mean=1)[0])
    abilities = IRT().fit(answers).score(answers)["ability"]
    assert (abilities.mean(), abilities.std()) == pytest.approx((0, 1), abs=0.2)


def test_anchoring_changes_no_earlier_score_or_flag(wide, two_pl):
    earlier = wide(two_pl(500, 20)[0][:, :15])
    old = IRT().fit(earlier)
    model = IRT(anchors=old).fit(wide(two_pl(12, 20, 1, mean=2.5)[0]))
    np.testing.assert_allclose(model.score(earlier)["ability"], old.score(earlier)["ability"], atol=1e-4)
    assert not set(model.flags) & set(old.items.names)


def test_warms_estimate_reaches_a_very_hard_bank():
    difficulties, nodes = np.linspace(4, 7, 5), np.linspace(0, 12, 120_001)
    right = expit(nodes[:, None] - difficulties)
    weighted = np.log(right).sum(axis=1) + np.log((right * (1 - right)).sum(axis=1)) / 2
    model = IRT.read_bank(pl.DataFrame({"item": range(5), "b": difficulties}))
    score = model.score(pl.DataFrame({"person": "p", "item": range(5), "response": 1}), "wle")
    assert score["ability"][0] == pytest.approx(nodes[weighted.argmax()], abs=0.002)
