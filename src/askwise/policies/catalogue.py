"""Every policy, by name."""

from collections.abc import Callable

import numpy as np

from askwise.beliefs.contract import Forecast, History
from askwise.errors import InputError
from askwise.numerics.arrays import Floats
from askwise.policies import difficulty, information, teaching
from askwise.policies.contract import Policy, Score

POLICIES: dict[str, Callable[..., Policy]] = {
    # Every item ties, and ties are drawn evenly.
    "random": lambda: Policy(lambda forecast, _: np.zeros(forecast.items.shape, np.float32)),
    "easiest": difficulty.easiest,
    "half": difficulty.half,
    "target": difficulty.target,
    "gentle": difficulty.gentle,
    "fisher": information.fisher,
    "kl": information.kl,
    "entropy": information.entropy,
    "variance": information.variance,
    "precise": information.precise,
    "familiar": information.familiar,
    "thompson": information.thompson,
    "ordered": teaching.ordered,
    "progress": teaching.progress,
    "zpdes": teaching.zpdes,
    "mastery": teaching.mastery,
    "gain": teaching.gain,
}
DEFAULT = {"binary": "gentle", "numeric": "precise", "ordinal": "precise", "learning": "gain"}
_PARAMETERS = "target:0.7, gentle:0.8, fisher:trace and thompson:highest"


def make_policy(name: str | Score) -> Policy:
    """A policy from a name such as `gentle`, or `target:0.7` with a parameter, or from a function."""
    if callable(name):
        return _own(name)
    name = "".join(str(name).lower().split())
    base, *texts = name.split(":")
    if base not in POLICIES:
        raise InputError(f"There is no policy called {name!r}. Choose among {', '.join(POLICIES)}.")
    try:
        return POLICIES[base](*texts)._replace(name=name)
    except InputError:
        raise
    except KeyError, TypeError, ValueError:
        raise InputError(
            f"The policy {base!r} does not take {':'.join(texts)!r}. Parameters are like {_PARAMETERS}."
        ) from None


def _own(function: Score) -> Policy:
    name = getattr(function, "__name__", type(function).__name__)

    def score(forecast: Forecast, history: History) -> Floats:
        scores, shape = np.asarray(function(forecast, history), float), forecast.items.shape
        if scores.shape not in (shape, shape[1:]) or np.isnan(scores).any():
            raise InputError(f"The policy {name!r} must give numbers with the shape {shape}, and no NaN.")
        return np.array(np.broadcast_to(scores, shape))

    return Policy(score, name=name)
