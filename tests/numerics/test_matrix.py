import numpy as np
import pytest
from scipy import sparse

from askwise.numerics.matrix import Matrix
from askwise.numerics.ranking import best_columns


def full(matrix):
    return sparse.csr_array(
        (matrix.values, matrix.index, matrix.starts), (len(matrix), matrix.width)
    ).toarray()


@pytest.mark.parametrize("seed", range(3))
def test_every_operation_agrees_with_dense_arrays(seed):
    rng = np.random.default_rng(seed)
    left, right = (rng.integers(-3, 4, (9, width)) * (rng.random((9, width)) < 0.3) for width in (5, 7))
    codes, rows, dense = rng.integers(-1, 3, 9), rng.integers(0, 9, 20), rng.normal(size=(15, 20))
    expected = np.hstack([left, codes[:, None] == np.arange(3), right])
    matrix = Matrix.beside([Matrix.dense(left), Matrix.one_hot(codes, 3), Matrix.dense(right)])
    assert np.array_equal(full(matrix), expected)
    assert np.array_equal(full(matrix[rows]), expected[rows])
    assert np.array_equal(full(matrix[4:20]), expected[4:20])
    assert np.array_equal(full(matrix.transposed()), expected.T)
    assert matrix @ dense == pytest.approx(expected @ dense, abs=1e-5)


@pytest.mark.parametrize("count", [1, 2, 7, 40])
def test_the_best_columns_are_those_of_a_stable_sort(count):
    rng = np.random.default_rng(count)
    keys, banned = rng.integers(6, size=(50, 40)).astype(np.float32), rng.random((50, 40)) < 0.2
    order = np.argsort(np.where(banned, np.inf, -keys), axis=1, kind="stable")[:, :count]
    expected = np.where(np.take_along_axis(banned, order, axis=1), -1, order)
    np.testing.assert_array_equal(best_columns(keys, 40, Matrix.dense(banned), count), expected)
