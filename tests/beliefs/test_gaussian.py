"""The Gaussian belief against posteriors computed by brute force."""

import json

import numpy as np
import pytest
from scipy.special import expit, xlogy

from askwise import InputError
from askwise.beliefs.contract import Answers
from askwise.beliefs.gaussian import Bank
from askwise.beliefs.observations import Rating, RightWrong
from askwise.fm.blocks import Blocks

RNG = np.random.default_rng(0)
ITEMS = RNG.normal(0, 0.8, (12, 3))  # a bias and two factors each
Z, EVERY = np.c_[np.ones(12), ITEMS[:, 1:]], np.arange(12)[None]
MEAN, COVARIANCE = np.array([0.2, -0.1, 0.3]), np.array([[0.8, 0.2, 0], [0.2, 0.6, -0.1], [0, -0.1, 0.5]])
DRAWS = RNG.multivariate_normal(MEAN, COVARIANCE, 400_000)
RATING = Rating(centre=3, unit=2, noise=0.3, low=0, high=6, bounded=False)


def start(observation, doubt=0.0, items=ITEMS):
    blocks = Blocks.of(items, doubt * np.eye(3))
    shares = np.full(len(items), 1 / len(items))
    return Bank(3, blocks.first, blocks.second, shares, observation, MEAN, COVARIANCE, shares).start(1)


def after(belief, responses):
    for item, response in responses.items():
        belief = belief.update(Answers(np.array([item]), np.array([response], float)))
    return belief


def test_ratings_give_the_exact_posterior():
    responses = {0: 4.0, 3: 1.5, 7: 3.2, 8: 6.0}
    z, y = Z[list(responses)], (np.array(list(responses.values())) - 3) / 2 - ITEMS[list(responses), 0]
    covariance = np.linalg.inv(np.linalg.inv(COVARIANCE) + z.T @ z / 0.3)
    mean = covariance @ (np.linalg.solve(COVARIANCE, MEAN) + z.T @ y / 0.3)
    belief = after(start(RATING), responses)
    np.testing.assert_allclose(belief.mean[0], mean, atol=1e-5)
    np.testing.assert_allclose(belief.covariance[0], covariance, atol=1e-5)
    np.testing.assert_allclose(
        belief.forecast(EVERY).expected[0], 3 + 2 * (Z @ mean + ITEMS[:, 0]), atol=1e-4
    )


@pytest.mark.parametrize(
    ("responses", "tolerance"), [({2: 0}, 0.005), ({0: 1, 3: 0, 5: 1, 7: 1, 8: 0, 9: 1}, 0.02)]
)
def test_right_and_wrong_match_importance_sampling(responses, tolerance):
    chances = expit(DRAWS @ Z.T + ITEMS[:, 0])
    weights = np.prod([chances[:, j] if y else 1 - chances[:, j] for j, y in responses.items()], axis=0)
    belief = after(start(RightWrong()), responses)
    np.testing.assert_allclose(belief.mean[0], np.average(DRAWS, 0, weights), atol=tolerance)
    np.testing.assert_allclose(belief.covariance[0], np.cov(DRAWS.T, aweights=weights), atol=tolerance)
    np.testing.assert_allclose(
        belief.forecast(EVERY).chance[0], np.average(chances, 0, weights), atol=tolerance
    )


def test_an_uncertain_item_teaches_less():
    items = np.random.default_rng(1).normal(ITEMS[2], 0.7, (len(DRAWS), 3))
    weights = expit(items[:, 0] + DRAWS[:, 0] + (items[:, 1:] * DRAWS[:, 1:]).sum(1))
    sure, unsure = (after(start(RightWrong(), doubt), {2: 1}).mean[0] for doubt in (0, 0.49))
    assert MEAN[0] < unsure[0] < sure[0]
    assert unsure[0] == pytest.approx(np.average(DRAWS[:, 0], weights=weights), abs=0.01)


def test_what_a_rating_would_teach_is_what_it_teaches():
    belief = start(RATING, doubt=0.05)
    forecast = belief.forecast(EVERY)
    for item in range(12):
        fall = COVARIANCE - after(belief, {item: 3}).covariance[0]
        entropy = np.linalg.slogdet(COVARIANCE)[1] - np.linalg.slogdet(COVARIANCE - fall)[1]
        others = np.delete(Z, item, axis=0)
        assert forecast.variance[0, item] == pytest.approx(Z[item] @ COVARIANCE @ Z[item], rel=1e-4)
        assert forecast.information[0, item] == pytest.approx(entropy / 2, rel=1e-3)
        assert forecast.error_reduction[0, item] == pytest.approx(
            np.trace(others @ fall @ others.T) / 12, rel=1e-3
        )


def test_right_and_wrong_are_ranked_as_by_exact_information_and_log_loss():
    def entropy(p):
        return -xlogy(p, p) - xlogy(1 - p, 1 - p)

    chances = expit(DRAWS @ Z.T + ITEMS[:, 0])
    p, both = chances.mean(0), chances.T @ chances / len(chances)
    given_right, given_wrong = both / p[:, None], (p - both) / (1 - p[:, None])
    gains = entropy(p) - p[:, None] * entropy(given_right) - (1 - p[:, None]) * entropy(given_wrong)
    forecast = start(RightWrong()).forecast(EVERY)
    np.testing.assert_allclose(forecast.information[0], entropy(p) - entropy(chances).mean(0), rtol=0.03)
    np.testing.assert_allclose(
        forecast.error_reduction[0] / 2, (gains.sum(1) - gains.diagonal()) / 12, rtol=0.05
    )


def test_a_sample_stands_for_a_large_bank():
    items = np.random.default_rng(2).normal(0, 0.8, (3000, 3))
    whole = start(RightWrong(), items=items)
    vars(whole.bank)["sample"] = np.arange(3000), whole.bank.weights
    sampled = start(RightWrong(), items=items).forecast(EVERY).error_reduction
    np.testing.assert_allclose(sampled, whole.forecast(EVERY).error_reduction, rtol=0.1)


def test_a_wrong_answer_lowers_ability_even_when_it_was_expected():
    belief = after(start(RightWrong(), items=np.array([[-15.0, 0, 0]])), {0: 0})
    assert MEAN[0] - 1e-3 < belief.mean[0, 0] < MEAN[0]


@pytest.mark.parametrize("observation", [RATING, RightWrong()])
def test_a_batch_is_its_people_one_by_one(observation):
    one = start(observation, doubt=0.1)
    batch = one.select(np.zeros(3, int)).update(Answers(np.array([1, 4, 5]), np.array([1, np.nan, 0])))
    for person, alone in enumerate([after(one, {1: 1}), one, after(one, {5: 0})]):
        assert batch.select(np.array([person])).state() == alone.state()
    assert one.state() == start(observation).state()


@pytest.mark.parametrize("items", [[[12]], [[-1]], [[0], [1]], [0]])
def test_items_outside_the_bank_never_reach_compiled_code(items):
    with pytest.raises(IndexError):
        start(RATING).forecast(np.array(items))


def test_json_round_trip():
    belief = after(start(RightWrong()), {1: 1, 2: 0})
    restored = start(RightWrong()).restore(json.loads(json.dumps(belief.state())))
    assert np.array_equal(restored.forecast(EVERY).error_reduction, belief.forecast(EVERY).error_reduction)
    with pytest.raises(InputError, match="another rank"):
        belief.restore({"mean": [[0.0]], "covariance": [[[1.0]]]})


def test_fisher_and_divergence_by_their_definitions():
    forecast, scores = start(RightWrong()).forecast(), Z @ MEAN + ITEMS[:, 0]
    curvatures, precision = expit(scores) * expit(-scores), np.linalg.inv(COVARIANCE)
    for item, (z, h) in enumerate(zip(Z, curvatures, strict=True)):
        ratio = np.linalg.det(precision + h * np.outer(z, z)) / np.linalg.det(precision)
        assert forecast.fisher[0, item] == pytest.approx(ratio - 1, rel=1e-3)
        assert forecast.fisher_trace[0, item] == pytest.approx(h * z @ COVARIANCE @ z, rel=1e-3)
        shifts = np.linspace(-0.7, 0.7, 201)
        p, q = expit(scores[item]), expit(scores[item] + shifts * (z @ COVARIANCE @ z) ** 0.5)
        index = np.trapezoid(xlogy(p, p / q) + xlogy(1 - p, (1 - p) / (1 - q)), shifts)
        assert forecast.divergence(np.array([0.7]))[0, item] == pytest.approx(index, rel=0.01)


def test_the_expected_score_and_its_error_match_the_draws():
    scores = expit(DRAWS @ Z.T + ITEMS[:, 0]).mean(axis=1)
    value, error = start(RightWrong()).estimate()
    assert (value[0], error[0]) == (
        pytest.approx(scores.mean(), abs=0.002),
        pytest.approx(scores.std(), rel=0.1),
    )


def test_anticipating_a_rating_narrows_as_answering_does():
    belief = start(RATING, doubt=0.05)
    ahead = belief.anticipate(np.array([4]))
    np.testing.assert_allclose(ahead.covariance, after(belief, {4: 1}).covariance, atol=1e-6)
    assert np.array_equal(ahead.mean, belief.mean)
