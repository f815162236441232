"""A starting point from the leading singular vectors of the responses.

From a random start, the prior shrinks the factors to nothing on sparse data before they find the signal.
"""

import numpy as np

from askwise.fm.blocks import Blocks
from askwise.fm.likelihoods import Likelihood
from askwise.fm.pairs import Pairs, Side
from askwise.fm.prior import Prior
from askwise.fm.state import State
from askwise.numerics.arrays import Floats, as_table, padded
from askwise.numerics.sparse import dense_product, weighted_sums
from askwise.numerics.threads import Map

_ROUNDS = 6  # of subspace iteration
_SHRINK = 5  # rows at the overall mean that join each feature's own
_BOLDNESS = 1.5  # too large a factor shrinks back in a few sweeps; too small a one dies


def spectral_start(pairs: Pairs, likelihood: Likelihood, rank: int, seed: int, apply: Map) -> State:
    """The second group's means, and priors as wide as the signal in each direction."""
    sides = pairs.sides
    counts, totals = [side.totals() for side in sides], apply(lambda side: side.totals(side.response), sides)
    mean = totals[0].sum() / pairs.rows
    biases = [
        ((t - n * mean) / (n + _SHRINK)).astype(np.float32) for t, n in zip(totals, counts, strict=True)
    ]
    intercept, slope = likelihood.link(mean)

    def residual(group: int) -> Floats:
        side = sides[group]
        values = np.repeat(-np.float32(mean) - biases[group], side.counts)
        values += side.response
        values -= biases[1 - group].take(side.index)
        return values if side.weight is None else values * side.weight

    directions, strengths = _leading(sides, apply(residual, (0, 1)), rank, seed, apply)
    spreads = np.maximum(_BOLDNESS * slope * strengths, likelihood.spread)
    means = np.column_stack([intercept + slope * biases[1], directions * np.sqrt(spreads)])
    covariance = np.diag([2 * likelihood.spread, *spreads])
    priors = [Prior.centred(group.family, covariance) for group in pairs.groups]
    priors[1].coefficients[0, 0] = intercept
    blocks = Blocks.zeros(sum(map(len, counts)), rank)
    blocks[pairs.groups[1].features] = Blocks.independent(means)
    return State(blocks, priors, likelihood)


def _leading(
    sides: list[Side], residuals: list[Floats], rank: int, seed: int, apply: Map
) -> tuple[Floats, Floats]:
    """Right singular vectors, with a mean square of 1 over rows, and each one's lead over the noise."""
    # Without this scaling, the leading vectors would only pick out the features with the most rows.
    counts = [side.totals() for side in sides]
    scales = [(own + own.mean() / 2).astype(np.float32)[:, None] ** -0.5 for own in counts]

    def multiply(group: int, vectors: Floats) -> Floats:
        table = as_table(vectors * scales[1 - group])

        def part(features: slice) -> Floats:
            starts, index, rows = sides[group].pattern(features)
            return weighted_sums(starts, index, residuals[group][rows], table) * scales[group][features]

        return np.concatenate(apply(part, sides[group].chunks))

    vectors = np.random.default_rng(seed).standard_normal((len(scales[1]), padded(rank + 1)), np.float32)
    for _ in range(_ROUNDS):
        vectors = multiply(1, multiply(0, vectors))
        powers, axes = np.linalg.eigh(dense_product(vectors.T, vectors).astype(float))
        powers, axes = np.maximum(powers[::-1], 1e-6 * powers[-1] + 1e-30), axes[:, ::-1]
        vectors = dense_product(vectors, as_table(axes / np.sqrt(powers)))
    directions = (vectors * scales[1])[:, :rank]
    squares = (counts[1][:, None] * directions**2).sum(0) / counts[1].sum()
    # `powers` holds singular values to the fourth, and the last of them marks the level of the noise.
    squared = np.sqrt(powers)
    return directions / np.sqrt(squares + 1e-30), np.sqrt(squared[:rank] - squared[-1])
