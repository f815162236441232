"""Classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from askwise.beliefs.graded import Graded
from askwise.beliefs.observations import RightWrong
from askwise.errors import InputError, counted, quoted
from askwise.estimators.base import Estimator, can_update
from askwise.estimators.inputs import as_weights, ordered_classes
from askwise.fm.design import Examples
from askwise.fm.likelihoods import Logit
from askwise.fm.ordinal import Ordinal, Probit
from askwise.fm.problem import Problem
from askwise.fm.softmax import against_the_rest, fit_softmax
from askwise.fm.state import finish
from askwise.numerics.arrays import Floats, totals_by
from askwise.numerics.normal import standard_normal
from askwise.numerics.threads import workers

MOST_CLASSES = 100
_DRAWS = 128  # of the scores, for a softmax and for standard deviations


@dataclass(eq=False, repr=False, kw_only=True)
class FMClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A Bayesian factorization machine for classes. `FMRegressor` describes its other parameters.

    Parameters
    ----------
    link
        "logit", which is a softmax for more than two classes; "probit", for two; or "ordinal", for numbers
        or an ordered categorical. A softmax has a machine for each class, along the first axis of `coef_`
        and the like.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(500, 2))
    >>> model = FMClassifier().fit(x, np.where(x[:, 0] * x[:, 1] > 0, "alike", "unlike"))
    >>> model.predict([[1, 1], [1, -1]]).tolist()
    ['alike', 'unlike']
    """

    link: str = "logit"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of weight 2 counts as two."""
        return self._fit(X, y, sample_weight, None)

    def _fit(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        examples = self._examples(X, y, sample_weight, classes, first=True)
        count = len(self.classes_)
        if self.link not in ("logit", "probit", "ordinal"):
            raise InputError(f"The link must be logit, probit or ordinal, not {self.link!r}.")
        if not 2 <= count <= MOST_CLASSES:
            found = counted(count, "class", "classes")
            raise InputError(f"A classifier needs 2 to {MOST_CLASSES} classes, and y has {found}.")
        if self.link == "probit" and count > 2:
            raise InputError(
                "Only binary classification is supported by the probit. Use link='logit' or 'ordinal'."
            )
        with workers(self.threads) as apply:
            problem = Problem(examples, self._plan(), apply)
            if self.link == "ordinal":
                counts = totals_by(examples.response.astype(int), examples.weight, count)
                fits = [finish(problem.passes(Ordinal.of(counts)))]
            elif count > 2:
                fits = fit_softmax(problem, count)
            else:
                fits = [finish(problem.passes(Probit() if self.link == "probit" else Logit()))]
        return self._keep(list(map(problem.machine, fits)))

    @available_if(can_update)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add rows not seen before. The first call is `fit`, and fixes the priors and the classes."""
        if not self.__sklearn_is_fitted__():
            return self._fit(X, y, sample_weight, classes)
        examples = self._examples(X, y, sample_weight, classes, first=False)
        with workers(self.threads) as apply:
            if len(machines := self._machines.copy()) == 1:
                machines[0] = machines[0].updated(examples, apply)
            else:
                scores = np.array([machine.scores(examples.matrix, apply)[0] for machine in machines])
                for code, machine in enumerate(machines):
                    machines[code] = machine.updated(against_the_rest(examples, scores, code), apply)
                    scores[code] = machines[code].scores(examples.matrix, apply)[0]
        return self._keep(machines)

    def predict(self, X: Any) -> Any:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any, return_std: bool = False) -> Any:
        """Each class's probability, and with `return_std` how uncertain that probability is."""
        mean, variance = self._scores(X, return_std)
        if len(mean) == 1 and not return_std:
            return self._average(mean[0], variance[0]).T
        noise = standard_normal(np.random.default_rng(0), _DRAWS // 2, len(mean), 1)
        total = squares = np.zeros(1)
        for deviation in np.concatenate([noise, -noise]) / np.sqrt(np.square(noise).mean(axis=0)):
            scores = mean + np.sqrt(variance) * deviation
            shares = softmax(scores, axis=0) if len(mean) > 1 else self._average(scores[0], 0 * scores[0])
            total, squares = total + shares / _DRAWS, squares + shares**2 / _DRAWS
        shares = total if len(mean) > 1 else self._average(mean[0], variance[0])
        return (shares.T, np.sqrt(np.maximum(squares - total**2, 0)).T) if return_std else shares.T

    def _average(self, mean: Floats, variance: Floats) -> Floats:
        """The probabilities of the classes, from one score."""
        if isinstance(likelihood := self._machines[0].likelihood, Ordinal):
            return Graded(list(range(len(self.classes_))), likelihood.cuts.tolist()).probabilities(
                mean, variance
            )
        chance = RightWrong().outlook(mean.astype(np.float32), variance.astype(np.float32))[0].astype(float)
        return np.array([1 - chance, chance])

    def _examples(self, X: Any, y: Any, sample_weight: Any, classes: Any, first: bool) -> Examples:
        given, (matrix, y) = y, self._training_rows(X, y, first)
        check_classification_targets(y)
        if first and self.link == "ordinal":
            self.classes_ = ordered_classes(given, classes)
        elif first:
            self.classes_ = np.unique(y if classes is None else classes)
        if len(unknown := np.setdiff1d(y, self.classes_)):
            raise InputError(
                f"y has {quoted(unknown)}, which the first call lacked. Name all `classes` in that call."
            )
        order = self.classes_.argsort()
        return Examples.of(
            matrix, order[self.classes_[order].searchsorted(y)], as_weights(sample_weight, len(y))
        )
