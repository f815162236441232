"""A history's features, cut down to a few uncorrelated numbers.

Dense features are what a factorization pays most for. So it is given only the scores of a logistic
regression on them, and their principal components.
"""

from typing import NamedTuple

import numpy as np

from askwise.numerics.arrays import Floats, as_table
from askwise.numerics.logistic import sigmoid
from askwise.numerics.sparse import dense_product
from askwise.tracing.history import OTHERS, telling

SUMMARIES = 6
_SAMPLE = 60_000  # attempts from which they are learned
_NEWTON_STEPS, _RIDGE = 4, 10.0


class Summaries(NamedTuple):
    """A factorization is quadratic, and goes wild beyond what it was fitted on. So both ends are clipped."""

    feature_range: Floats  # (2, features)
    projection: Floats  # (features and products + 1, SUMMARIES), with the intercepts last
    summary_range: Floats  # (2, SUMMARIES)

    @classmethod
    def shapes(cls, features: int) -> dict[str, tuple[int, int]]:
        width = _with_products(np.zeros((0, features), np.float32)).shape[1]
        return dict(zip(cls._fields, [(2, features), (width + 1, SUMMARIES), (2, SUMMARIES)], strict=True))

    @classmethod
    def learn(cls, history: Floats, easiness: Floats, response: Floats) -> Summaries:
        some = slice(None, None, -(-len(history) // _SAMPLE))
        wide = _with_products(history[some])
        projection = _project(wide, history.shape[1], easiness[some], response[some])
        return cls(_range(history[some]), projection, _range(_apply(wide, projection)))

    def of(self, history: Floats) -> Floats:
        wide = _with_products(history.clip(*self.feature_range, dtype=np.float32))
        return _apply(wide, self.projection).clip(*self.summary_range, dtype=np.float32)


def _range(values: Floats) -> Floats:
    return np.array([values.min(axis=0), values.max(axis=0)])


def _with_products(history: Floats) -> Floats:
    chosen = history.T[telling(history.shape[1])]
    first, second = np.triu_indices(len(chosen))
    return np.hstack([history, (chosen[first] * chosen[second]).T])


def _apply(wide: Floats, projection: Floats) -> Floats:
    product = dense_product(np.ascontiguousarray(wide), as_table(projection[:-1]))
    return product[:, :SUMMARIES] + projection[-1].astype(np.float32)


def _project(wide: Floats, features: int, easiness: Floats, response: Floats) -> Floats:
    centre, spread = wide.mean(axis=0, dtype=float), wide.std(axis=0, dtype=float) + 1e-6
    # The rows are in float32, which halves the time, and the small matrices in float64.
    x = np.hstack([wide, easiness[:, None], np.ones((len(wide), 1))], dtype=np.float32)
    x[:, :-2] -= centre.astype(np.float32)
    x[:, :-2] /= spread.astype(np.float32)
    weights, ridge = np.zeros(x.shape[1]), _RIDGE * np.eye(x.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = sigmoid(x @ weights.astype(np.float32))
        scaled = x * np.sqrt(chance * (1 - chance))[:, None]
        gradient = (response - chance).astype(np.float32) @ x - ridge @ weights
        weights += np.linalg.solve(scaled.T @ scaled + ridge, gradient)
    covariance = (x.T @ x)[:-2, :-2].astype(float) / len(x)
    # The regression's score, its part that is about the attempt's own skills, and the principal components.
    own = np.arange(len(covariance)) < (features - OTHERS) // 2
    components = np.linalg.eigh(covariance)[1][:, ::-1][:, : SUMMARIES - 2]
    axes = np.column_stack([weights[:-2], weights[:-2] * own, components])
    root = np.linalg.cholesky(axes.T @ covariance @ axes + 1e-4 * np.eye(SUMMARIES))
    # Together they are as large in a row as one 1.
    projection = np.linalg.solve(root, axes.T).T / spread[:, None] / SUMMARIES**0.5
    return np.r_[projection, [-centre @ projection]]
