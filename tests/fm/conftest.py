from typing import NamedTuple

import numpy as np
import pytest

from askwise.fm.blocks import Blocks
from askwise.fm.design import Examples
from askwise.fm.groups import make_groups
from askwise.fm.prior import Fixed, Prior
from askwise.fm.rows import Rows
from askwise.fm.state import State
from askwise.numerics.matrix import Matrix


class Toy(NamedTuple):
    """A few dense rows, with the model's formula written out, under the prior N(0, I / 4)."""

    x: np.ndarray
    y: np.ndarray
    weight: np.ndarray

    @staticmethod
    def serial(function, pieces):
        return list(map(function, pieces))

    @classmethod
    def of(cls, rng, rows, features, levels=None):
        x = rng.uniform(0.4, 1.4, (rows, features)) * rng.choice([-1, 0, 0, 1], (rows, features))
        x[np.arange(features) % rows, np.arange(features)] = 1
        y = rng.normal(size=rows) if levels is None else rng.integers(levels, size=rows)
        return cls(x, y, rng.choice([1.0, 2.0], rows))

    def scores(self, theta):
        """`theta` has the shape (..., features, D)."""
        pairs = np.triu(theta[..., 1:] @ theta[..., 1:].mT, 1)
        return theta[..., 0] @ self.x.T + np.einsum("rk,...kl,rl->...r", self.x, pairs, self.x, optimize=True)

    def examples(self):
        return Examples.of(Matrix.dense(self.x), self.y, self.weight)

    def design(self):
        examples = self.examples()
        groups = make_groups(examples.matrix.transposed(), [Fixed.of(self.x.shape[1])])
        return Rows(examples, groups, self.serial)

    def start(self, rng, rank, likelihood):
        blocks = Blocks.independent(rng.normal(0, 0.5, (self.x.shape[1], rank + 1)))
        return State(blocks, [Prior(np.zeros((1, rank + 1)), np.eye(rank + 1) / 4)], likelihood)


@pytest.fixture(scope="session")
def toy():
    return Toy.of
