"""A factorization machine that was fitted to any sparse matrix."""

from dataclasses import dataclass, replace

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.design import Examples
from askwise.fm.groups import make_groups
from askwise.fm.layout import Layout
from askwise.fm.likelihoods import Likelihood
from askwise.fm.limits import WORKING_COPIES, check_size
from askwise.fm.posterior import Posterior, posterior_scores
from askwise.fm.prior import Fixed
from askwise.fm.rows import Rows
from askwise.fm.scores import point_scores
from askwise.fm.state import finish
from askwise.fm.update import update
from askwise.numerics.arrays import Floats, as_table, new_table
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map


@dataclass(frozen=True)
class Machine:
    layout: Layout
    posterior: Posterior
    likelihood: Likelihood
    report: dict[str, float]

    def scores(self, matrix: Matrix, apply: Map) -> Floats:
        """The mean and the variance of each row's score."""
        rows, used = self.layout.encode(matrix, len(self.posterior.blocks)).compact()
        return posterior_scores(rows, [self.posterior.choose(used)], apply)

    def updated(self, examples: Examples, apply: Map) -> Machine:
        """After more rows. A column that they are the first to use starts as its group's spare."""
        layout, blocks = self.layout, self.posterior.blocks
        spare = (layout.feature > layout.constant) & (layout.feature <= layout.constant + len(layout.sizes))
        new = np.unique(examples.matrix.index[spare[examples.matrix.index]])
        check_size(blocks.rank, len(blocks) + len(new), WORKING_COPIES)
        feature = layout.feature.copy()
        feature[new] = len(blocks) + np.arange(len(new))
        blocks, layout = (
            Blocks.joined([blocks, blocks[layout.feature[new]]]),
            replace(layout, feature=feature),
        )

        matrix, used = layout.encode(examples.matrix, len(blocks)).compact()
        columns, own = matrix.transposed(), blocks.gather(used)
        design = Rows(
            examples._replace(matrix=matrix), make_groups(columns, [Fixed.of(len(used))]), apply, columns
        )
        finish(update(design, own, self.likelihood, apply))
        kept = np.flatnonzero((used <= layout.constant) | (used > layout.constant + len(layout.sizes)))
        blocks[used[kept]] = own[kept]  # the spares still stand for what is unknown
        return replace(self, layout=layout, posterior=Posterior(blocks))

    def weights(self) -> tuple[float, Floats, Floats]:
        """The mean intercept, biases and factors, for the columns as they were given."""
        layout, theta = self.layout, self.posterior.blocks.mean()
        dense = np.flatnonzero(layout.centre)
        origin = -layout.centre / layout.scale  # each feature's value where all columns are 0
        index, values = np.r_[layout.feature[dense], layout.constant], np.r_[origin[dense], 1]
        sums, own = new_table(1, theta.shape[1]), theta[layout.feature]
        intercept = point_scores(
            Matrix.of(np.array([len(index)]), index, values, len(theta)), as_table(theta), sums
        )
        others = sums[:, 1 : theta.shape[1]] - origin[:, None] * own[:, 1:]
        biases = own[:, 0] + np.einsum("kd,kd->k", own[:, 1:], others)
        return float(intercept[0]), biases / layout.scale, own[:, 1:] / layout.scale[:, None]

    def covariances(self) -> Floats:
        """Of each column's factors."""
        layout = self.layout
        return self.posterior.blocks.covariance()[layout.feature, 1:, 1:] / layout.scale[:, None, None] ** 2
