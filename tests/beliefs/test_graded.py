import numpy as np
import pytest

from askwise.beliefs.graded import Graded, ProbitRightWrong

SCALE = Graded([1, 2, 5], [-0.5, 0.9])


@pytest.mark.parametrize(
    ("observation", "levels", "cuts"), [(SCALE, SCALE.levels, SCALE.cuts), (ProbitRightWrong(), [0, 1], [0])]
)
def test_outlook_and_evidence_match_a_simulation(observation, levels, cuts):
    rng, mean, variance = np.random.default_rng(0), np.array([0.4]), np.array([0.7])
    score = rng.normal(mean, variance**0.5, 500_000)
    response = np.take(levels, np.searchsorted(cuts, score + rng.normal(size=len(score))))
    assert observation.outlook(mean, variance)[0] == pytest.approx(response.mean(), abs=0.01)
    for level in levels:
        slope, curvature = observation.evidence(np.array([level]), mean, variance)
        assert mean + variance * slope == pytest.approx(score[response == level].mean(), abs=0.01)
        assert variance - variance**2 * curvature == pytest.approx(score[response == level].var(), abs=0.01)
