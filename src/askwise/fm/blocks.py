"""Gaussian posteriors of features, and the scores that they imply.

A feature's block is θ = (w, v): a bias and `rank` factors. A row's score is linear in it,

    f = (1, w, v) · c,

where the partner c stands for the rest of the row. Beside a single other feature, c = (w′, 1, v′).
Blocks are therefore kept as the first two moments of (w, 1, v), ready to be summed as partners.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from askwise.numerics.arrays import (
    Floats,
    Ints,
    as_table,
    multiplicity,
    new_table,
    padded,
    positions,
    triangle,
    unpack,
)
from askwise.numerics.sparse import paired_dots


@cache
def swap(rank: int) -> Ints:
    """The order that turns (w, 1, v) into (1, w, v), and back."""
    return np.r_[1, 0, 2 : rank + 2]


@cache
def _flip(rank: int) -> tuple[Ints, Floats]:
    rows, columns = triangle(rank + 2)
    return positions(rank + 2)[swap(rank)[rows], swap(rank)[columns]], multiplicity(rank + 2)


@dataclass(frozen=True)
class Blocks:
    rank: int
    first: Floats  # table (features, rank + 2): E[c]
    second: Floats  # table (features, packed): E[c cᵀ]

    @classmethod
    def zeros(cls, size: int, rank: int) -> Blocks:
        """θ = 0 for certain."""
        first, second = new_table(size, rank + 2), new_table(size, len(multiplicity(rank + 2)))
        first[:, 1] = second[:, positions(rank + 2)[1, 1]] = 1
        return cls(rank, first, second)

    @classmethod
    def of(cls, mean: Floats, covariance: Floats) -> Blocks:
        """From θ ~ N(mean, covariance), with shapes (features, D) and (features, D, D) or (D, D)."""
        rank = mean.shape[1] - 1
        first = np.insert(mean.astype(np.float32), 1, 1, axis=1)
        rows, columns = triangle(rank + 2)
        inner = np.maximum(swap(rank) - 1, 0)
        spread = covariance[..., inner[rows], inner[columns]] * ((rows != 1) & (columns != 1))
        return cls(rank, as_table(first), as_table(first[:, rows] * first[:, columns] + spread))

    @classmethod
    def independent(cls, mean: Floats, variances: Floats | float = 0.0) -> Blocks:
        """From θ ~ N(mean, diag(variances)), or from points."""
        blocks = cls.of(mean, np.zeros((mean.shape[1],) * 2, np.float32))
        inner = swap(blocks.rank)[1:]
        blocks.second[:, positions(blocks.rank + 2)[inner, inner]] += variances
        return blocks

    @classmethod
    def joined(cls, parts: Sequence[Blocks]) -> Blocks:
        """A copy of each part in turn."""
        blocks, start = cls.zeros(sum(map(len, parts)), parts[0].rank), 0
        for part in parts:
            blocks[start : (start := start + len(part))] = part
        return blocks

    @staticmethod
    def bytes_each(rank: int) -> int:
        return 4 * (padded(rank + 2) + padded((rank + 2) * (rank + 3) // 2))

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, features: slice | Ints) -> Blocks:
        return Blocks(self.rank, self.first[features], self.second[features])

    def __setitem__(self, features: slice | Ints, blocks: Blocks) -> None:
        self.first[features], self.second[features] = blocks.first, blocks.second

    def gather(self, codes: Ints, otherwise: Blocks | None = None) -> Blocks:
        """A copy of these blocks, with `otherwise` for the code −1."""
        first, second = (
            table.take(codes, axis=0, out=new_table(len(codes), table.shape[1]), mode="clip")
            for table in (self.first, self.second)
        )
        chosen = Blocks(self.rank, first, second)
        if otherwise and codes.min(initial=0) < 0:
            chosen[np.flatnonzero(codes < 0)] = otherwise
        return chosen

    def average(self) -> Blocks:
        """One block with the moments of a feature that is drawn from these."""
        first, second = (table.mean(0, np.float64, keepdims=True) for table in (self.first, self.second))
        return Blocks(self.rank, as_table(first), as_table(second))

    def variances(self) -> Floats:
        inner = swap(self.rank)[1:]
        return np.maximum(
            self.second[:, positions(self.rank + 2)[inner, inner]] - self.first[:, inner] ** 2, 0
        )

    def revised(self, shift: Floats, factors: Floats) -> Blocks:
        """With each mean shifted and each variance scaled. The correlations stay."""
        rows, columns = triangle(self.rank + 2)
        moved, scales = (
            np.insert(values.astype(np.float32), 1, 0, axis=1) for values in (shift, factors**0.5)
        )
        moved += self.first[:, : self.rank + 2]
        spread = self.second[:, : len(rows)] - self.first[:, rows] * self.first[:, columns]
        second = moved[:, rows] * moved[:, columns] + spread * scales[:, rows] * scales[:, columns]
        return Blocks(self.rank, as_table(moved), as_table(second))

    def mean(self) -> Floats:
        return self.first[:, swap(self.rank)[1:]].astype(np.float64)

    def covariance(self) -> Floats:
        mean, inner = self.mean(), swap(self.rank)[1:]
        return unpack(self.second, self.rank + 2)[:, inner][:, :, inner] - mean[:, :, None] * mean[:, None]

    def swapped_first(self) -> Floats:
        """E[(1, θ)], whose dot product with a partner's `first` is the mean of their score."""
        return self.first[:, swap(self.rank)]

    def swapped_second(self) -> Floats:
        """Its dot product with a partner's `second` is the mean square of their score."""
        order, counted = _flip(self.rank)
        return self.second.take(order, axis=1) * counted

    def scores(
        self, starts: Ints, index: Ints, partners: Blocks, certain: bool = False
    ) -> tuple[Floats, Floats]:
        """Mean and variance of the score of each block k with partners[index[starts[k]:starts[k + 1]]]."""
        mean = paired_dots(starts, index, as_table(self.swapped_first()), partners.first)
        if certain:
            return mean, np.zeros_like(mean)
        variance = paired_dots(starts, index, as_table(self.swapped_second()), partners.second)
        variance -= mean * mean
        return mean, np.maximum(variance, 1e-7, out=variance)  # rounding can take it below zero
