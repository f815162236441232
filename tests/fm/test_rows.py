"""Rows of any features, against the model's formula and against sampling."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.fm.blocks import Blocks
from askwise.fm.design import Step
from askwise.fm.groups import find_fields
from askwise.fm.likelihoods import Normal
from askwise.fm.merging import merged
from askwise.fm.scores import point_scores
from askwise.fm.solve import Keep
from askwise.fm.sweep import sweep
from askwise.fm.variances import gaussian_scores
from askwise.numerics.arrays import as_table
from askwise.numerics.matrix import Matrix


def draws(blocks, rng, count):
    noise = rng.standard_normal((count // 2, len(blocks), blocks.rank + 1, 1))
    return blocks.mean() + (np.linalg.cholesky(blocks.covariance()) @ np.r_[noise, -noise])[..., 0]


@given(seed=st.integers(0, 1000), rank=st.sampled_from([0, 1, 15, 16, 40]))
def test_scores_follow_the_formula(toy, seed, rank):
    rng = np.random.default_rng(seed)
    rows, theta = toy(rng, 9, 7), rng.normal(0, 0.5, (7, rank + 1))
    np.testing.assert_allclose(
        point_scores(Matrix.dense(rows.x), as_table(theta)), rows.scores(theta), atol=1e-4
    )


@pytest.mark.parametrize("rank", [0, 2, 17])
def test_the_moments_of_scores_are_those_of_samples(toy, rank):
    rng = np.random.default_rng(rank)
    rows, roots = toy(rng, 8, 5), rng.normal(0, 0.5 / (rank + 1) ** 0.5, (5, rank + 1, rank + 3))
    blocks = Blocks.of(rng.normal(0, 0.5, (5, rank + 1)), roots @ roots.mT)
    mean, variance = gaussian_scores(Matrix.dense(rows.x), blocks, rows.serial)
    sampled = rows.scores(draws(blocks, rng, 100_000))
    np.testing.assert_allclose(mean, sampled.mean(axis=0), atol=0.06)
    np.testing.assert_allclose(variance, sampled.var(axis=0), rtol=0.04, atol=1e-6)


@pytest.mark.parametrize(("rank", "keep"), [(2, Keep.FULL), (2, Keep.DIAGONAL), (17, Keep.FULL)])
def test_sweeps_settle_where_the_exact_update_moves_no_block(toy, rank, keep):
    rng = np.random.default_rng(1)
    rows = toy(rng, 150, 5)
    rows = rows._replace(y=rows.scores(rng.normal(0, 0.8, (5, 3))) + rng.normal(size=150))
    design, state = rows.design(), rows.start(rng, rank, Normal(1.0))
    for kept in [Keep.POINT] * 5 + [keep] * 300:
        state, _ = sweep(design, state, Step(kept, learn=False), rows.serial)
    assert abs(state.blocks.mean()[:, 1:]).max() > 0.5

    theta = draws(state.blocks, rng, 4000)
    for k, (mean, covariance) in enumerate(zip(state.blocks.mean(), state.blocks.covariance(), strict=True)):
        others = theta * (np.arange(5) != k)[:, None]
        z = rows.x @ others
        z[..., 0] = 1
        z *= rows.x[:, k, None]
        weighted = (z * rows.weight[:, None]).reshape(-1, rank + 1) / len(theta)
        A = 4 * np.eye(rank + 1) + weighted.T @ z.reshape(-1, rank + 1)
        b = weighted.T @ (rows.y - rows.scores(others)).ravel()
        np.testing.assert_allclose(mean, np.linalg.solve(A, b), atol=0.02)
        exact = np.linalg.inv(A) if keep == Keep.FULL else np.diag(1 / np.diag(A))
        np.testing.assert_allclose(covariance, exact, atol=0.08 * exact.max())


@given(seed=st.integers(0, 1000))
def test_the_features_of_a_level_share_no_row(toy, seed):
    rows = toy(np.random.default_rng(seed), 4, 12)
    (group,) = rows.design().groups
    levels = [np.r_[*pieces] for pieces in group.levels]
    assert sorted(np.concatenate(levels)) == list(range(12))
    assert max(np.count_nonzero(rows.x[:, level], axis=1).max() for level in levels) == 1


def test_one_hot_fields_are_found():
    rng = np.random.default_rng(0)
    x = np.c_[np.eye(3)[rng.integers(3, size=99)], rng.random((99, 2)), np.eye(4)[rng.integers(4, size=99)]]
    assert find_fields(Matrix.dense(x).transposed()).tolist() == [0, 0, 0, 1, 1, 2, 2, 2, 2]


@given(seed=st.integers(0, 1000))
def test_merging_undoes_any_order_and_any_repeats(toy, seed):
    rng = np.random.default_rng(seed)
    rows = toy(rng, 20, 4, levels=2)
    order = rng.permutation(np.repeat(np.arange(20), rows.weight.astype(int)))
    repeated = rows._replace(x=rows.x[order], y=rows.y[order], weight=np.ones(len(order)))
    one, other = merged(rows.examples()), merged(repeated.examples())
    np.testing.assert_equal([*one.matrix.entries, *one[1:]], [*other.matrix.entries, *other[1:]])
    assert one.weight.sum() == len(order)
