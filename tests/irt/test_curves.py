import numpy as np
import pytest

from askwise.irt.curves import Cumulative, Guessing, Steps

CURVES = [
    (Cumulative(2), [0.3]),
    (Cumulative(4), [2, 0.5, -1]),
    (Guessing(2), [0.3, -1]),
    (Steps((0, 1, 3)), [0.5, -1]),
]


@pytest.mark.parametrize(("curve", "rest"), CURVES)
def test_gradients_match_finite_differences(curve, rest):
    point = np.array([np.linspace(-4, 4, 9), *np.repeat(rest, 9).reshape(-1, 9)])
    np.testing.assert_allclose(curve.shares(point[0], point[1:]).sum(axis=0), 1)
    for nudge, slope in zip(
        1e-6 * np.eye(len(point))[..., None], curve.gradient(point[0], point[1:]), strict=True
    ):
        low, high = (np.log(curve.shares(moved[0], moved[1:])) for moved in (point - nudge, point + nudge))
        np.testing.assert_allclose(slope, (high - low) / 2e-6, atol=1e-6)
