import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import askwise


@pytest.fixture(scope="session")
def wide():
    def wide(matrix, **options):
        matrix = np.array(matrix, float)
        frame = pl.DataFrame(matrix, [f"q{item}" for item in range(matrix.shape[1])], orient="row")
        return askwise.read(frame, wide=True, **options)

    return wide


@pytest.fixture(scope="session")
def two_pl():
    """Answers, slopes and difficulties."""

    def two_pl(people, items, seed=0, mean=0, spread=1):
        bank, rng = np.random.default_rng(0), np.random.default_rng([1, seed])
        slopes, difficulties = bank.lognormal(0, 0.3, items), bank.normal(size=items)
        chances = expit(slopes * (rng.normal(mean, spread, (people, 1)) - difficulties))
        return 1.0 * (rng.random(chances.shape) < chances), slopes, difficulties

    return two_pl
