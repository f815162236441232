from types import SimpleNamespace

import numpy as np
import pytest

from askwise import InputError, Interview
from askwise.policies.catalogue import POLICIES, make_policy

FORECAST = {
    "chance": np.array([0.99, 0.52, 0.71, 0.1, 0.2, 0.3, 0.9]),
    "information": np.array([0, 0, 0, 9, 0, 0, 0]),
    "variance": np.array([0, 0, 0, 0, 9, 0, 0]),
    "error_reduction": np.array([1, 1, 1, 1, 1, 9, 5]),
}
CHOICES = {"easiest": 0, "half": 1, "Target: 0.7": 2, "entropy": 3, "variance": 4, "precise": 5, "gentle": 6}


@pytest.mark.parametrize("name", CHOICES)
def test_each_policy_picks_its_item_from_only_what_it_declares(name):
    policy = make_policy(name)
    forecast = SimpleNamespace(**{need: FORECAST[need] for need in policy.needs})
    assert policy.score(forecast, ()).argmax() == CHOICES[name]


@pytest.mark.parametrize("name", POLICIES)
def test_on_ratings_a_policy_runs_or_is_refused_by_name(ratings_model, name):
    if name in ("easiest", "half", "target", "gentle"):
        with pytest.raises(InputError, match=f"'{name}' needs a chance of success"):
            Interview(ratings_model, name)
    elif name in ("progress", "zpdes", "mastery", "gain"):
        with pytest.raises(InputError, match=f"'{name}' needs a model of people who learn"):
            Interview(ratings_model, name)
    else:
        assert Interview(ratings_model, name).next().item in ratings_model.items.names


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("best", "Choose among random"),
        ("target:70", "between 0 and 1"),
        ("target:x", "'x'"),
        ("half:0.3", "'0.3'"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        make_policy(name)
