import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.numerics.threads import split, workers


@pytest.mark.parametrize("threads", [1, 2, 5, None])
def test_results_keep_their_order(threads):
    with workers(threads) as apply:
        assert apply(lambda x: x * x, range(100)) == [x * x for x in range(100)]
        assert apply(abs, []) == []


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_reaches_the_caller(threads):
    with workers(threads) as apply, pytest.raises(ZeroDivisionError):
        apply(lambda x: 1 / (x - 50), range(100))


@given(st.lists(st.integers(1, 100), min_size=1, max_size=60), st.integers(1, 500))
def test_slices_cover_everything_once(costs, most):
    pieces = split(np.array(costs), most)
    assert [at for piece in pieces for at in range(len(costs))[piece]] == list(range(len(costs)))
    assert max(sum(costs[piece]) for piece in pieces) <= most + max(costs)
