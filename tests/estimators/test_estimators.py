import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from askwise import Factorization, FMClassifier, FMRegressor, InputError
from askwise.fm.methods import METHODS


@parametrize_with_checks([FMRegressor(), FMClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def formula(x, intercept, biases, factors):
    return intercept + x @ biases + np.einsum("rk,kl,rl->r", x, np.triu(factors @ factors.T, 1), x)


@pytest.fixture(scope="module")
def mixed():
    """Two one-hot fields, three numbers and five sparse counts; noiseless scores; and noise."""
    rng = np.random.default_rng(0)
    fields = [np.eye(size)[rng.integers(size, size=5000)] for size in (30, 8)]
    x = np.c_[*fields, rng.normal(1, 1, (5000, 3)), rng.poisson(0.3, (5000, 5))]
    return x, formula(x, 1, rng.normal(0, 0.5, 46), rng.normal(0, 0.5, (46, 2))), rng.normal(0, 0.5, 5000)


@pytest.mark.parametrize("inference", METHODS)
def test_every_method_finds_the_truth(mixed, inference):
    x, truth, noise = mixed
    model = FMRegressor(inference=inference).fit(sparse.csr_array(x[:4000]), (truth + noise)[:4000])
    assert np.std(model.predict(x[4000:]) - truth[4000:]) < (0.6 if inference == "sgd" else 0.3)
    if inference == "sgd":
        with pytest.raises(InputError, match="no posterior"):
            model.predict(x, return_std=True)
    else:
        mean, std = model.predict(x[4000:], return_std=True)
        assert 0.87 < np.mean(abs(truth[4000:] + noise[4000:] - mean) < 1.645 * std) < 0.97


def test_the_weights_give_the_predictions_and_units_do_not_matter(mixed):
    x, truth, noise = mixed
    units = np.r_[np.ones(38), 1e4, 1e-3, 1, np.full(5, 7)]
    plain, model = (FMRegressor(rank=3).fit(x * scale, 50 * (truth + noise)) for scale in (1, units))
    predicted = model.predict(x * units)
    np.testing.assert_allclose(predicted, plain.predict(x), atol=0.5)
    np.testing.assert_allclose(
        formula(x * units, model.intercept_, model.coef_, model.embeddings_), predicted, atol=0.01
    )
    assert model.noise_std_ == pytest.approx(25, rel=0.05)
    assert model.covariances_.shape == (46, 3, 3)
    assert np.linalg.eigvalsh(plain.covariances_).min() > 0


def test_people_and_items_fit_as_in_factorization(ratings):
    ids = ratings.select("person", "item").cast(str)
    expected = Factorization().fit(ratings).predict(ratings)["prediction"]
    for frame in ids, ids.to_dict(as_series=False):
        frame = frame if isinstance(frame, pl.DataFrame) else pytest.importorskip("pandas").DataFrame(frame)
        model = FMRegressor().fit(frame, ratings["response"])
        assert np.std(model.predict(frame) - expected.to_numpy()) < 0.02
    unseen = frame[:50].assign(person="new")
    assert (model.predict(unseen, return_std=True)[1] > model.predict(frame[:50], return_std=True)[1]).all()


def test_a_grid_search_over_a_pipeline_finds_the_factors(ratings):
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), FMClassifier())
    search = GridSearchCV(pipeline, {"fmclassifier__rank": [0, 2]}, cv=2, scoring="neg_log_loss")
    search.fit(ratings.select("person", "item").to_numpy(), np.where(ratings["response"] > 3, "good", "bad"))
    assert search.best_params_ == {"fmclassifier__rank": 2}


@pytest.mark.parametrize("inference", METHODS)
def test_a_softmax_recovers_the_probabilities(inference):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 3))
    truth = softmax(np.c_[x[:, 0] * x[:, 1], x[:, 2], 0.5 - x[:, 0], np.full(4000, -1)], axis=1)
    y = (rng.random((4000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    model = FMClassifier(rank=3, inference=inference).fit(x, y)
    assert abs(model.predict_proba(x) - truth).mean() < (0.03 if inference == "sgd" else 0.025)
    assert model.embeddings_.shape == (4, 3, 3)


@pytest.mark.parametrize(
    ("link", "cuts"), [("logit", [3]), ("probit", [3]), ("ordinal", [1, 3, 4]), ("logit", [1, 3])]
)
def test_classes_get_probabilities_that_firm_up_with_more_rows(mixed, link, cuts):
    x, truth, noise = mixed
    y = np.searchsorted(cuts, truth + noise)
    model = FMClassifier(rank=3, link=link).partial_fit(x[:1500], y[:1500])
    before = model.predict_proba(x[4000:], return_std=True)[1]
    shares, after = model.partial_fit(x[1500:4000], y[1500:4000]).predict_proba(x[4000:], return_std=True)
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-6)
    assert after.mean() < 0.85 * before.mean()
    assert np.mean(model.predict(x[4000:]) == np.searchsorted(cuts, truth[4000:])) > 0.85


def test_partial_fit_learns_a_column_that_was_empty(mixed):
    x, truth, noise = mixed
    late, y = x[:, 0] == 1, truth + noise + 3 * x[:, 0]
    model = FMRegressor(rank=3).fit(x[~late], y[~late])
    assert np.mean(y[late] - model.predict(x[late])) > 1
    assert np.std(y[late] - model.partial_fit(x[late], y[late]).predict(x[late])) < 0.6


def test_what_cannot_fit_in_memory_is_refused_with_its_size():
    wide = sparse.csr_array((np.ones(2), [0, 1], [0, 1, 2]), shape=(2, 2**31 - 2))
    for model, x in (FMRegressor(), wide), (FMRegressor(rank=10**6), np.eye(2)):
        with pytest.raises(InputError, match=r"needs [\d,.]+ GB"):
            model.fit(x, [1, 2])


def test_groups_need_a_label_for_each_column(mixed):
    x, truth, _ = mixed
    with pytest.raises(InputError, match="each of the 46 columns"):
        FMRegressor(groups=[0, 1]).fit(x, truth)
    assert FMRegressor(groups=np.repeat(list("abcd"), [30, 8, 3, 5])).fit(x, truth).score(x, truth) > 0.99


def test_ordinal_classes_keep_the_order_of_their_type(mixed):
    x, truth, _ = mixed
    names = np.array(["low", "mid", "high"])
    y = pl.Series(names[np.searchsorted([1, 4], truth)], dtype=pl.Enum(names))
    model = FMClassifier(rank=3, link="ordinal").fit(x, y)
    assert (list(model.classes_), model.score(x, y) > 0.9) == (list(names), True)
    with pytest.raises(InputError, match="need an order"):
        model.fit(x, y.to_numpy())


def test_odd_columns(mixed):
    x, truth, _ = mixed
    frame = pytest.importorskip("pandas").DataFrame(x[:1000]).astype(object)
    assert FMRegressor(rank=3).fit(frame, truth[:1000]).encoder_ is None
    with pytest.raises(InputError, match="Every feature is 0"):
        FMRegressor().fit(0 * x, truth)
