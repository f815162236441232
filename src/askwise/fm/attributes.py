"""Attributes of people or items. They set each block's prior mean, which costs nothing per row.

With the attributes x in parts, θ ~ N(x B, Σ). Each part's coefficients have a prior N(0, Σ / λ), with a
learned strength λ. A block's rows measure x B with the reliability ρ = 1 − Var θ / Σ, so a Newton step on B
is a weighted ridge regression for each factor. Conjugate gradients solve all factors at once.
"""

from collections.abc import Sequence

import numpy as np

from askwise.fm.likelihoods import Random
from askwise.fm.pairs import Side
from askwise.fm.prior import IMAGINED, Members, Prior, covariance_of, trend
from askwise.numerics.arrays import Floats, totals_by
from askwise.numerics.matrix import Matrix

_STEPS, _STEPS_TO_DRAW = 6, 20  # of conjugate gradients; each sweep goes on from the last
_LEAST_RELIABILITY = 0.1  # damps the steps, since ρ leaves out the covariances between factors
_STRENGTHS = 1e-2, 1e4
_FIRST_STRENGTH = 50.0  # doubt about weak coefficients would shrink the factors, which never grow back


def implicit_feedback(side: Side, width: int) -> Matrix:
    """As attributes, the distinct partners of each feature: 1/√n for each of n."""
    pairs = np.sort(np.repeat(np.arange(len(side.counts)), side.counts) * width + side.index)
    owners, partners = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
    counts = np.bincount(owners)
    return Matrix.of(counts, partners, np.repeat(counts**-0.5, counts), width)


class Attributes:
    """A `Family` for one fit: it keeps the strengths from one sweep to the next."""

    def __init__(self, counts: Floats, parts: Sequence[Matrix], seed: int) -> None:
        parts = [Matrix.dense(trend(counts)), *parts]
        self.covariates = Matrix.beside(parts)
        self._columns = self.covariates.transposed()
        self._squares = self._columns.holding(self._columns.values**2)
        self._part = np.repeat(np.arange(len(parts)), [part.width for part in parts])
        self._strengths = np.full((len(parts), 2), _FIRST_STRENGTH)  # for the bias, and for the factors
        self._seed, self._probed = seed, np.zeros((), np.float32)

    @staticmethod
    def of_parts(prior: Prior) -> Floats:
        """The coefficients of the parts that were given."""
        return prior.coefficients[2:]

    def learn(self, prior: Prior, members: Members, rng: Random | None) -> Prior:
        x, scales = self.covariates, np.diag(prior.covariance).astype(np.float32)
        ridge = self._strengths[self._part][:, np.minimum(np.arange(len(scales)), 1)].astype(np.float32)
        ridge[0], ridge[1] = 1e-3, IMAGINED  # the trend, as in `Population`
        residual, pull = members.mean - x @ prior.coefficients, ridge * prior.coefficients
        reliability = np.ones(residual.shape, np.float32)
        if rng:  # a regression on perturbed targets is a draw from the posterior
            root = np.linalg.cholesky(prior.covariance).T
            residual += rng.standard_normal(residual.shape) @ root
            pull += np.sqrt(ridge) * (rng.standard_normal(pull.shape) @ root)
        elif members.revise:
            reliability = np.clip(1 - members.variances() / scales, 1e-3, 1)
        weights = np.maximum(reliability, _LEAST_RELIABILITY)
        step = self._solve(weights, ridge, self._columns @ residual - pull, _STEPS_TO_DRAW if rng else _STEPS)
        # The blocks follow their prior means as far as their rows let them.
        coefficients, shift = prior.coefficients + step, (1 - weights) * (x @ step)
        residual, scaled = members.mean + shift - x @ coefficients, np.sqrt(ridge) * coefficients
        scatter, doubt = (
            residual.T @ residual + scaled.T @ scaled,
            members.second - members.mean.T @ members.mean,
        )
        if rng:  # the coefficients are as many more observations of Σ
            return Prior(
                coefficients, covariance_of(scatter, len(residual) + len(scaled), members.spread, rng)
            )

        determined = self._determined(reliability, ridge)
        self._learn_strengths(determined, coefficients**2 / scales)
        if members.revise:
            # Doubt about B widens each block, and takes its share of the scatter from Σ.
            # Without this, thousands of coefficients would overfit. The trend counts as certain.
            leverage, free = determined[2:].sum(axis=0).clip(min=0) / reliability.sum(axis=0), 1 - reliability
            members.revise(shift, 1 + leverage * free)
            kept = np.clip(
                1 - leverage * (reliability * free).sum(axis=0) / (free.sum(axis=0) + 1e-9), 0.1, 1
            )
            doubt *= np.sqrt(np.outer(kept, kept))
        return Prior(coefficients, covariance_of(scatter + doubt, len(residual), members.spread, None))

    def _determined(self, reliability: Floats, ridge: Floats) -> Floats:
        """How far the data determines each coefficient: Hutchinson's estimate of diag((XᵀρX + λ)⁻¹ XᵀρX)."""
        probe = np.random.default_rng(self._seed).choice(np.array([-1, 1], np.float32), ridge.shape)
        self._probed = self._probed + np.zeros_like(probe)
        gap = (
            self._columns @ (reliability * (self.covariates @ (probe - self._probed))) - ridge * self._probed
        )
        self._probed += self._solve(reliability, ridge, gap, _STEPS)
        return probe * self._probed

    def _learn_strengths(self, determined: Floats, squares: Floats) -> None:
        """MacKay's rule: λ = (1 + how many coefficients the data determines) / their sum of squares."""

        def by_part(values: Floats) -> Floats:
            sums = values[:, 0], values[:, 1:].sum(axis=1)
            return np.column_stack([totals_by(self._part, own, len(self._strengths)) for own in sums])

        wanted = (by_part(determined).clip(min=0) + 1) / (by_part(squares) + 1e-9)
        self._strengths = np.clip(wanted, self._strengths / 3, self._strengths * 3).clip(*_STRENGTHS)

    def _solve(self, weights: Floats, ridge: Floats, gap: Floats, steps: int) -> Floats:
        """Approach (Xᵀ diag(weights) X + ridge)⁻¹ gap, each column with its own weights."""

        def dots(left: Floats, right: Floats) -> Floats:
            return np.einsum("pd,pd->d", left, right) + np.float32(1e-30)

        gap, diagonal = gap.astype(np.float32), self._squares @ weights + ridge
        solution, direction = np.zeros_like(gap), gap / diagonal
        size = dots(gap, direction)
        for _ in range(steps):
            image = self._columns @ (weights * (self.covariates @ direction)) + ridge * direction
            length = size / dots(direction, image)
            solution += length * direction
            gap -= length * image
            size, before = dots(gap, scaled := gap / diagonal), size
            direction = scaled + size / before * direction
        return solution
