"""How the columns of any sparse matrix become features, so that their units and their order do not matter.

The features are those of the columns that training uses, group by group; then a constant; then a spare for
each group, which stands for a column that training lacks.
"""

from dataclasses import dataclass

import numpy as np

from askwise.fm.groups import find_fields
from askwise.numerics.arrays import Bools, Floats, Ints, totals_by
from askwise.numerics.matrix import Matrix


@dataclass(frozen=True)
class Layout:
    feature: Ints  # of each column
    centre: Floats  # a feature's value is (its column's − centre) / scale
    scale: Floats
    group: Ints  # of each column
    sizes: Ints  # of each group, in features
    fields: Bools  # the groups with exactly one 1 in every training row. A row with none gets the spare

    @classmethod
    def learn(cls, matrix: Matrix, weight: Floats, groups: Ints | None, centred: bool = True) -> Layout:
        """`groups` has a label for each column. By default the one-hot fields are found."""
        columns = matrix.transposed()
        used, rows = columns.counts() > 0, weight.sum(dtype=float)
        labels = find_fields(columns) if groups is None else np.unique(groups, return_inverse=True)[1]
        kept = np.unique(labels[used])  # a group with no rows joins another
        group, count = kept.searchsorted(labels).clip(max=max(len(kept) - 1, 0)), max(len(kept), 1)

        def totals(values: Floats | float) -> Floats:
            return totals_by(matrix.index, weights * values, matrix.width)

        weights, values = np.repeat(weight.astype(float), matrix.counts()), matrix.values.astype(float)
        mass, sums = totals(1), totals(values)
        unequal = totals(values != columns.values[columns.starts[:-1][matrix.index]]) > 0
        centre = np.where(centred & unequal & (mass > rows / 2), sums / rows, 0)
        squares = totals((values - centre[matrix.index]) ** 2) + (rows - mass) * centre**2
        mass = np.where(centre == 0, mass, rows)
        # A group's features together are as large in a row as one 1.
        crowding = np.maximum(totals_by(group, mass, count) / rows, 1)
        scale = np.sqrt(squares / np.where(used, mass, 1) * crowding[group])
        usual = totals_by(group, scale, count) / totals_by(group, used, count).clip(min=1)
        scale = np.where(used, scale, np.where(usual > 0, usual, 1)[group])

        sizes = np.bincount(group[used], minlength=count)
        feature = sizes.sum() + 1 + group
        feature[np.flatnonzero(used)[np.argsort(group[used], kind="stable")]] = np.arange(sizes.sum())
        fields = (totals_by(group, columns.counts(), count) == len(matrix)) & (sizes > 1)
        fields &= totals_by(group, unequal, count) == 0
        fields[fields] = _covered(matrix, group, np.flatnonzero(fields)).all(axis=0)
        return cls(feature.astype(np.int32), centre, scale, group, sizes, fields)

    @property
    def constant(self) -> int:
        return int(self.sizes.sum())

    @property
    def spans(self) -> list[slice]:
        """The features of each group."""
        return [slice(end - size, end) for size, end in zip(self.sizes, self.sizes.cumsum(), strict=True)]

    def encode(self, matrix: Matrix, width: int) -> Matrix:
        """Rows of `width` features. Columns that share a spare repeat it, and score as distinct ones."""
        dense, fields = np.flatnonzero(self.centre), np.flatnonzero(self.fields)
        parts = [matrix.holding(matrix.values / self.scale.astype(np.float32)[matrix.index])]
        if len(dense):
            shifted = (matrix.columns(dense) - self.centre[dense]) / self.scale[dense]
            parts = [parts[0].without(self.centre != 0), Matrix.dense(shifted)]
        parts.append(
            Matrix.dense(np.column_stack([np.ones(len(matrix), bool), ~_covered(matrix, self.group, fields)]))
        )
        whole = Matrix.beside(parts)
        features = np.r_[self.feature, self.feature[dense], self.constant, self.constant + 1 + fields]
        return Matrix(whole.starts, features.astype(np.int32)[whole.index], whole.values, width)

    def spares(self, theta: Floats) -> Floats:
        """A point for each spare: the average of a field, and otherwise no effect."""
        zero = np.zeros(theta.shape[1])
        return np.array(
            [
                theta[span].mean(axis=0) if field else zero
                for span, field in zip(self.spans, self.fields, strict=True)
            ]
        )


def _covered(matrix: Matrix, group: Ints, fields: Ints) -> Bools:
    """Whether each row has an entry in each of these groups."""
    place = np.full(group.max(initial=0) + 1, len(fields))
    place[fields] = np.arange(len(fields))
    covered = np.zeros((len(matrix), len(fields) + 1), bool)
    covered[matrix.rows(), place[group][matrix.index]] = True
    return covered[:, :-1]
