"""Every method and every link, on simulated answers whose truth is known."""

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr

import askwise
from askwise import Factorization, InputError, Interview
from askwise.fm.methods import METHODS


def rmse(left, right):
    return float(np.sqrt(np.mean((np.asarray(left) - np.asarray(right)) ** 2)))


@pytest.fixture(scope="module", params=METHODS)
def inference(request):
    return request.param


def test_it_finds_the_truth_and_can_interview(inference, ratings):
    train, test = ratings.filter(pl.col("person") > 0)[:7000], ratings[7200:].filter(pl.col("person") > 0)
    model = Factorization(inference=inference).fit(train)
    prediction, lower, upper = model.predict(test)
    assert rmse(prediction, test["truth"]) < (0.4 if inference == "sgd" else 0.3)
    assert inference == "sgd" or 0.87 < test["response"].is_between(lower, upper).mean() < 0.96

    newcomer = ratings.filter(person=0).cast({"item": str})
    interview = Interview(model, items=newcomer["item"], questions=12)
    before = rmse(interview.predict(newcomer["item"]), newcomer["truth"])
    while question := interview.next():
        interview.answer(question.item, newcomer.filter(item=question.item)["response"].item())
    assert rmse(interview.predict(newcomer["item"]), newcomer["truth"]) < 0.7 * before


def test_ordinal_levels_get_their_probabilities(inference, ratings):
    levels, cuts = np.array([0, 10, 20, 50]), np.array([2, 3, 3.4])
    table = ratings.with_columns(response=levels[np.searchsorted(cuts, ratings["response"])])
    model = Factorization(inference=inference).fit(askwise.read(table[:7500], task="ordinal"))
    predicted, truth = model.predict(table[7500:]), table[7500:]["truth"].to_numpy()[:, None]
    shares = predicted[:, 3:].to_numpy()
    assert predicted.columns[3:] == [f"probability_{level}" for level in levels]
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(shares @ levels, predicted["prediction"])
    error = abs(shares - np.diff(ndtr((cuts - truth) / 0.5), prepend=0, append=1)).mean()
    assert error < (0.1 if inference == "sgd" else 0.085)


def test_the_probit_and_the_logit_agree(inference, exam):
    logit, probit = (
        Factorization(inference=inference, link=link).fit(exam).predict(exam) for link in (None, "probit")
    )
    assert 0 < rmse(logit["prediction"], probit["prediction"]) < (0.07 if inference == "sgd" else 0.05)


def test_threads_change_nothing(inference):
    rng, table = np.random.default_rng(0), askwise.simulate_exam(people=2500, items=40).to_frame()
    answers = askwise.read(table.with_columns(room=rng.choice(["a", "b"], len(table))), context="room")
    one, many = (
        Factorization(3, threads=threads, inference=inference, implicit=True, sweeps=2)
        .fit(answers)
        .predict(answers)
        for threads in (1, 3)
    )
    assert one.equals(many)


def test_a_low_weight_mutes_a_noisy_row(ratings):
    noisy = np.arange(len(ratings)) % 2
    table = ratings.with_columns(
        pl.col("response") + noisy * np.random.default_rng(0).normal(0, 3, len(noisy))
    )
    plain, weighted = (
        rmse(Factorization().fit(data).predict(table)["prediction"], table["truth"])
        for data in (table, askwise.read(table.with_columns(w=1 / (0.25 + 9 * noisy)), weight="w"))
    )
    assert weighted < 0.5 * plain


def test_doubled_weights_or_rows_are_no_more_evidence(ratings):
    ratings = ratings.with_columns(pl.col("response").round())
    plain = Factorization().fit(ratings).predict(ratings)
    for data in askwise.read(ratings.with_columns(w=2), weight="w"), pl.concat([ratings, ratings]):
        np.testing.assert_allclose(Factorization().fit(data).predict(ratings), plain, atol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_ordinal_draws_is_not_shifted(ratings, seed):
    table = ratings[:3000].with_columns(pl.col("response").round().clip(1, 5))
    model = Factorization(2, seed, inference="mcmc").fit(askwise.read(table, task="ordinal"))
    assert model.predict(table)["prediction"].mean() == pytest.approx(table["response"].mean(), abs=0.02)


def test_the_mean_of_the_iterates_beats_the_last(ratings):
    mean, last = (
        Factorization(inference="sgvb", iterate=iterate, samples=2)
        .fit(ratings)
        .predict(ratings)["prediction"]
        for iterate in ("mean", "last")
    )
    assert rmse(mean, ratings["truth"]) < rmse(last, ratings["truth"]) < 0.4


def test_a_chain_reports_how_well_it_mixed(ratings):
    summary = Factorization(inference="mcmc", sweeps=150).fit(ratings).summary()
    assert summary["draws"] == 100
    assert 0.98 < summary["r_hat"] < 1.1
    assert summary["effective_draws"] > 30


def test_a_larger_penalty_shrinks_the_points(ratings):
    weak, strong = (Factorization(inference="sgd", l2=l2).fit(ratings).predict(ratings) for l2 in (0, 10))
    assert strong["prediction"].std() < 0.3 * weak["prediction"].std()


@pytest.mark.parametrize("inference", ["sgvb", "sgd"])
@pytest.mark.parametrize("rate", [30, 1e6, 1e20])
def test_a_fit_that_diverges_is_an_error(ratings, inference, rate):
    with pytest.raises(InputError, match="diverged"):
        Factorization(inference=inference, learning_rate=rate).fit(ratings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"inference": "gibbs"}, "no inference called 'gibbs'"),
        ({"batch_size": 10}, "variational inference has no batch_size: that is for sgvb and online"),
        ({"inference": "sgvb", "iterate": "best"}, "'mean' or 'last'"),
        ({"inference": "sgd", "learning_rate": float("nan")}, "positive number"),
        ({"sweeps": 0}, "sweeps"),
        ({"link": "probit"}, "The link for numeric responses is identity"),
    ],
)
def test_settings_that_do_not_suit_are_named(ratings, settings, message):
    with pytest.raises(InputError, match=message):
        Factorization(**settings).fit(ratings)
