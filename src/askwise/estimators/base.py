"""What the regressor and the classifier share."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from askwise.errors import InputError, check_whole
from askwise.estimators.inputs import as_matrix, columns_of_features, label_encoder
from askwise.fm.machine import Machine
from askwise.fm.methods import METHODS
from askwise.fm.problem import Plan
from askwise.fm.settings import Settings
from askwise.fm.start import Terms
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import workers

_ACCEPTED = {"accept_sparse": "csr", "dtype": np.float32}


@dataclass(eq=False, repr=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    """Its parameters are described in `FMRegressor`."""

    rank: int = 15
    _: KW_ONLY
    inference: str = "variational"
    groups: Any = None
    sweeps: int | None = None
    batch_size: int | None = None
    samples: int | None = None
    learning_rate: float | None = None
    l2: float | None = None
    iterate: str | None = None
    random_state: Any = 0
    threads: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_machines")

    def _keep(self, machines: list[Machine]) -> Self:
        self._machines = machines
        return self

    def _training_rows(self, X: Any, y: Any, first: bool) -> tuple[Matrix, Any]:
        if first:
            self.__dict__.pop("_machines", None)  # a failed fit must not leave them with other columns
            self.encoder_ = label_encoder(X)
        if self.encoder_ is None:
            X, y = validate_data(self, X, y, reset=first, **_ACCEPTED)
        else:
            validate_data(self, X, y, reset=first, skip_check_array=True)
            X, y = check_X_y(self.encoder_.transform(X), y, **_ACCEPTED)
        return as_matrix(X), y

    def _plan(self) -> Plan:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int((seed or np.random.RandomState()).randint(2**31))
        check_whole("The rank", self.rank, 0)
        return Plan(Terms(int(self.rank)), self.inference, Settings.of(self, seed), self._groups())

    def _groups(self) -> Ints | None:
        if self.groups is None:
            return None
        if (groups := np.asarray(self.groups).astype(str)).shape != (self.n_features_in_,):
            raise InputError(f"groups needs one label for each of the {self.n_features_in_:,} columns.")
        return groups if self.encoder_ is None else groups[columns_of_features(self.encoder_)]

    def _scores(self, X: Any, needs_posterior: bool = False) -> Floats:
        """The means and the variances of the scores, with the shape (2, machines, rows)."""
        check_is_fitted(self)
        if needs_posterior and not METHODS[self.inference].posterior:
            raise InputError(f"{self.inference} inference has no posterior, and so no standard deviations.")
        encoded = self.encoder_ is not None
        X = validate_data(self, X, reset=False, skip_check_array=encoded, **({} if encoded else _ACCEPTED))
        matrix = as_matrix(check_array(self.encoder_.transform(X), **_ACCEPTED) if encoded else X)
        with workers(self.threads) as apply, np.errstate(over="ignore", invalid="ignore"):
            scores = np.stack([machine.scores(matrix, apply) for machine in self._machines], axis=1)
        if not np.isfinite(scores).all():
            raise InputError(
                "Some values are too far from those in training to be scored. Check their units."
            )
        return scores.astype(float)

    def _each(self, values: list[Any]) -> Any:
        return values[0] if len(values) == 1 else np.array(values)

    def _weights(self, part: int) -> Any:
        check_is_fitted(self)
        return self._each([machine.weights()[part] for machine in self._machines])

    @property
    def intercept_(self) -> Any:
        return self._weights(0)

    @property
    def coef_(self) -> Floats:
        return self._weights(1)

    @property
    def embeddings_(self) -> Floats:
        return self._weights(2)

    @property
    def covariances_(self) -> Floats:
        check_is_fitted(self)
        return self._each([machine.covariances() for machine in self._machines])

    @property
    def report_(self) -> dict[str, float]:
        check_is_fitted(self)
        return {key: max(own.report[key] for own in self._machines) for key in self._machines[0].report}


def can_update(estimator: Estimator) -> bool:
    """Whether it has `partial_fit`."""
    method = METHODS.get(str(estimator.inference))
    return method is None or method.updatable
