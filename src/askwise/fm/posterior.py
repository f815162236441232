"""What a fit knows of some features, and the scores of new rows under it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.scores import sampled_scores
from askwise.fm.state import Fit
from askwise.fm.variances import gaussian_scores
from askwise.numerics.arrays import Bools, Floats, Ints, as_table
from askwise.numerics.matrix import Matrix
from askwise.numerics.threads import Map


class Chosen(NamedTuple):
    blocks: Blocks
    draws: Floats | None
    drawn: Bools  # which of the features have draws of their own


class Posterior(NamedTuple):
    blocks: Blocks
    draws: Floats | None = None  # (draws, features, D), for as many of the first features as were sampled

    @classmethod
    def of(cls, fit: Fit, features: slice) -> Posterior:
        blocks = fit.state.blocks[features]
        return cls(blocks, None if fit.draws is None else fit.draws[:, features, : blocks.rank + 1])

    def choose(self, codes: Ints, otherwise: Blocks | None = None) -> Chosen:
        """Some features, as `Blocks.gather` takes them."""
        blocks = self.blocks.gather(codes, otherwise)
        if self.draws is None:
            return Chosen(blocks, None, np.zeros(len(codes), bool))
        drawn = (codes >= 0) & (codes < self.draws.shape[1])
        return Chosen(blocks, self.draws.take(codes, axis=1, mode="clip"), drawn)


def posterior_scores(matrix: Matrix, parts: Sequence[Chosen], apply: Map) -> Floats:
    """The mean and variance of each row's score, given the features of its columns, part after part.

    A row is scored on the draws if all its features have some.
    """
    out, sampled = np.empty((2, len(matrix)), np.float32), np.zeros(len(matrix), bool)
    if draws := [part.draws for part in parts if part.draws is not None]:
        lacking = np.r_[0, np.cumsum(~np.concatenate([part.drawn for part in parts])[matrix.index])]
        sampled = np.diff(lacking[matrix.starts]) == 0
    if len(rows := np.flatnonzero(sampled)):
        tables = [as_table(np.concatenate(draw)) for draw in zip(*draws, strict=True)]
        out[:, rows] = sampled_scores(matrix[rows], tables, apply)
    if len(rows := np.flatnonzero(~sampled)):
        blocks = Blocks.joined([part.blocks for part in parts])
        out[:, rows] = gaussian_scores(matrix[rows] if draws else matrix, blocks, apply)
    return out
