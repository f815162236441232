"""The prior of a group of features, learned from their posteriors."""

from typing import NamedTuple

import numpy as np

from askwise.numerics.arrays import Floats

_IMAGINED = 10  # features with no signal that join each group, so that a small group's prior stays sane


class Prior(NamedTuple):
    """θ ~ N(x @ coefficients, covariance), where x holds a feature's covariates, the constant 1 first."""

    coefficients: Floats  # (covariates, D)
    covariance: Floats  # (D, D)

    def divergence(self, earlier: "Prior") -> float:
        """Twice the Kullback–Leibler divergence from an earlier covariance to this one."""
        ratio = np.linalg.solve(earlier.covariance, self.covariance)
        return np.trace(ratio) - len(ratio) - np.linalg.slogdet(ratio)[1]


def learn_prior(gram: Floats, cross: Floats, second: Floats, spread: float) -> Prior:
    """Ridge regression of blocks on covariates, from Σ x xᵀ, Σ x E[θ]ᵀ and Σ E[θ θᵀ] over the group."""
    ridge = _IMAGINED * np.diag(np.arange(len(gram)) > 0)
    coefficients = np.linalg.solve(gram + ridge, cross)
    scatter = second - cross.T @ coefficients + _IMAGINED * spread * np.eye(len(second))
    return Prior(coefficients, scatter / (gram[0, 0] + _IMAGINED))
