import numpy as np
import pytest
from scipy import sparse

from askwise.numerics.matrix import Matrix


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
