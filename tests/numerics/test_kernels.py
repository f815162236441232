"""Each compiled kernel against the obvious NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from askwise.numerics import gaussians
from askwise.numerics.arrays import as_table, new_table, pack, unpack
from askwise.numerics.logistic import average_sigmoid
from askwise.numerics.sparse import dense_product, paired_dots, renumber, sort_by_group, weighted_sums

seeds, widths = st.integers(0, 10**6), st.integers(1, 200)


def pattern(rng, groups=7, rows=11):
    counts = rng.integers(0, 6, groups)
    return (
        np.r_[0, counts.cumsum()],
        rng.integers(0, rows, counts.sum(), np.int32),
        np.repeat(range(groups), counts),
    )


@given(seeds, widths)
def test_weighted_sums(seed, width):
    rng = np.random.default_rng(seed)
    starts, index, group = pattern(rng)
    table, weights = as_table(rng.normal(size=(11, width))), rng.standard_normal(len(index), np.float32)
    expected = np.zeros((7, table.shape[1]))
    np.add.at(expected, group, weights[:, None] * table[index])
    np.testing.assert_allclose(weighted_sums(starts, index, weights, table), expected, atol=1e-5)


@given(seeds, widths)
def test_paired_dots(seed, width):
    rng = np.random.default_rng(seed)
    starts, index, group = pattern(rng)
    own, table = as_table(rng.normal(size=(7, width))), as_table(rng.normal(size=(11, width)))
    expected = (own[group] * table[index]).sum(1)
    np.testing.assert_allclose(paired_dots(starts, index, own, table), expected, atol=1e-4)


def test_a_table_large_enough_to_be_prefetched():
    rng = np.random.default_rng(0)
    table, index = as_table(rng.normal(size=(2000, 100))), rng.integers(0, 2000, 60, np.int32)
    starts, weights = np.array([0, 60]), np.ones(60, np.float32)
    np.testing.assert_allclose(
        weighted_sums(starts, index, weights, table)[0], table[index].sum(0), atol=1e-4
    )
    np.testing.assert_allclose(
        paired_dots(starts, index, table[:1], table), table[index] @ table[0], atol=1e-4
    )


def test_a_long_sum_keeps_its_small_terms():
    count = 3_000_000
    table, weights = as_table(np.full((1, 1), 0.1)), np.ones(count, np.float32)
    total = weighted_sums(np.array([0, count]), np.zeros(count, np.int32), weights, table)
    assert total[0, 0] == pytest.approx(0.1 * count, rel=1e-4)


def test_dense_product():
    left, right = np.random.default_rng(0).normal(size=(2, 20, 20))
    np.testing.assert_allclose(dense_product(left, as_table(right))[:, :20], left @ right, atol=1e-4)


@given(seeds)
def test_the_counting_sort_is_stable(seed):
    rng = np.random.default_rng(seed)
    group, values = rng.integers(0, 9, 50, np.int32), rng.random(50, np.float32)
    starts, order, ordered = sort_by_group(group, 10, np.arange(50, dtype=np.int32), values)
    assert np.array_equal(order, np.argsort(group, kind="stable"))
    assert np.array_equal(ordered, values[order])
    assert np.array_equal(np.diff(starts), np.bincount(group, minlength=10))


@given(st.lists(st.integers(0, 9)))
def test_renumber(values):
    codes, used = renumber(np.array(values, int), 10)
    assert used.tolist() == list(dict.fromkeys(values))
    assert used[codes].tolist() == values


@given(st.integers(1, 9), widths)
def test_table_rows_start_on_a_cache_line(rows, width):
    table = new_table(rows, width)
    assert table.ctypes.data % 64 == table.strides[0] % 64 == 0


@pytest.mark.parametrize("mean", [-50, -4, 0, 0.7, 9])
@pytest.mark.parametrize("variance", [1e-6, 0.5, 3, 10, 60])
def test_average_sigmoid(mean, variance):
    def average(function):
        return integrate.quad(lambda x: function(mean + variance**0.5 * x) * stats.norm.pdf(x), -9, 9)[0]

    chance, slope = average_sigmoid(np.float32([mean]), np.float32([variance]))
    assert chance[0] == pytest.approx(average(special.expit), abs=1e-3)
    assert slope[0] == pytest.approx(average(stats.logistic.pdf), abs=1e-3)


@given(seeds, st.integers(1, 6))
def test_small_gaussians(seed, size):
    rng = np.random.default_rng(seed)
    mean, z = rng.normal(size=(2, 3, size))
    roots, other = rng.normal(size=(3, size, size + 2)), rng.normal(size=(size + 1, size + 1))
    covariance, other = roots @ roots.mT, other + other.T
    assert np.array_equal(unpack(pack(other), size + 1), other)

    traces = gaussians.trace_rows(covariance) @ as_table(pack(other[1:, 1:])[None])[0]
    np.testing.assert_allclose(traces, np.einsum("nij,ij->n", covariance, other[1:, 1:]), atol=1e-3)
    first, second = gaussians.moment_rows(mean, covariance)
    u = np.c_[np.ones(3), mean]
    np.testing.assert_allclose(first[:, : size + 1], u, atol=1e-6)
    expected = traces + np.einsum("ni,ij,nj->n", u, other, u)
    np.testing.assert_allclose(second @ as_table(pack(other)[None])[0], expected, atol=1e-3)

    curvature = 1 / (1 + np.einsum("ni,nij,nj->n", z, covariance, z))  # for an observation with unit noise
    _, after = gaussians.observe(mean, covariance, z, np.zeros(3), curvature)
    np.testing.assert_allclose(
        after, np.linalg.inv(np.linalg.inv(covariance) + z[:, :, None] * z[:, None]), atol=1e-7
    )
