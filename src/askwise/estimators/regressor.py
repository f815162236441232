"""Numeric targets."""

from typing import Any, Self, cast

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted

from askwise.estimators.base import Estimator, can_update
from askwise.estimators.inputs import as_weights
from askwise.fm.design import Examples
from askwise.fm.likelihoods import Normal, standard_scale
from askwise.fm.problem import Problem
from askwise.fm.state import finish
from askwise.numerics.arrays import Floats
from askwise.numerics.threads import workers


class FMRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A Bayesian factorization machine: y = w₀ + Σ w_k x_k + Σ_{k<l} ⟨v_k, v_l⟩ x_k x_l + noise.

    It takes a sparse matrix, an array or a frame, in any units, and learns its own priors.

    Parameters
    ----------
    rank
        The most factors that it may use.
    inference
        "variational", "sgvb", "mcmc", "mean-field", "online" or "sgd".
    groups
        A label for each column: those with the same label share a prior. By default each run of one-hot
        columns is a group, and so are the columns between two such runs.
    sweeps, batch_size, samples, learning_rate, l2, iterate
        For the methods that have them: see docs/inference.md.
    random_state
        The same seed gives the same model, on any number of threads.
    threads
        All cores by default.

    Attributes
    ----------
    intercept_, coef_, embeddings_
        The posterior means of w₀, w and v, with the shapes (), (features,) and (features, rank).
    covariances_
        Of each feature's embedding, with the shape (features, rank, rank).
    encoder_
        For a frame with text or categories, what turns it into features.
    report_
        The number of sweeps, and any diagnostics.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(500, 3))
    >>> model = FMRegressor().fit(x, 2 * x[:, 0] * x[:, 1] + x[:, 2])
    >>> model.predict([[1, 1, 1]]).round(1)
    array([3.])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of weight 2 counts as two."""
        matrix, y = self._training_rows(X, y, first=True)
        y, weight = (
            check_array(y, ensure_2d=False, dtype=float, input_name="y"),
            as_weights(sample_weight, len(y)),
        )
        kept = weight > 0
        # Rounded, so that the order of the rows cannot show in the last digits.
        centre, unit = standard_scale(y[kept], weight[kept].astype(float))
        self._unit = float(f"{unit:.6g}")
        self._centre = round(centre / self._unit, 6) * self._unit
        with workers(self.threads) as apply:
            problem = Problem(Examples.of(matrix, self._scaled(y * kept), weight), self._plan(), apply)
            return self._keep([problem.machine(finish(problem.passes(Normal())))])

    @available_if(can_update)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Add rows not seen before. The first call is `fit`, and fixes the priors and the noise."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        matrix, y = self._training_rows(X, y, first=False)
        y = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        examples = Examples.of(matrix, self._scaled(y), as_weights(sample_weight, len(y)))
        with workers(self.threads) as apply:
            return self._keep([self._machines[0].updated(examples, apply)])

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The expected targets, and with `return_std` their standard deviations, noise included."""
        mean, variance = self._scores(X, return_std)[:, 0]
        prediction = self._centre + self._unit * mean
        return (
            (prediction, np.sqrt(self._unit**2 * variance + self.noise_std_**2)) if return_std else prediction
        )

    @property
    def noise_std_(self) -> float:
        """What would be left of the standard deviations with endless data."""
        check_is_fitted(self)
        return self._unit * cast(Normal, self._machines[0].likelihood).noise ** 0.5

    @property
    def intercept_(self) -> float:
        return super().intercept_ * self._unit + self._centre

    @property
    def coef_(self) -> Floats:
        return super().coef_ * self._unit

    @property
    def embeddings_(self) -> Floats:
        return super().embeddings_ * self._unit**0.5

    @property
    def covariances_(self) -> Floats:
        return super().covariances_ * self._unit

    def _scaled(self, y: Floats) -> Floats:
        return (y - self._centre) / self._unit
