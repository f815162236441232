"""Every policy, by name."""

from collections.abc import Callable

from askwise.errors import InputError
from askwise.policies import difficulty, information
from askwise.policies.contract import Policy

POLICIES: dict[str, Callable[..., Policy]] = {
    "random": lambda: Policy(lambda *_: 0.0),  # every item ties, and ties are drawn evenly
    "easiest": difficulty.easiest,
    "half": difficulty.half,
    "target": difficulty.target,
    "entropy": information.entropy,
    "variance": information.variance,
    "precise": information.precise,
    "gentle": information.gentle,
}
DEFAULT = {"binary": "gentle", "numeric": "precise", "ordinal": "precise"}


def make_policy(name: str) -> Policy:
    """A policy from a name such as `gentle`, or `target:0.7` with a parameter."""
    name = "".join(str(name).lower().split())
    base, *texts = name.split(":")
    if base not in POLICIES:
        raise InputError(f"There is no policy called {name!r}. Choose among {', '.join(POLICIES)}.")
    try:
        return POLICIES[base](*map(float, texts))._replace(name=name)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            f"The policy {base!r} does not take {':'.join(texts)!r}. Only target takes a number: target:0.7."
        ) from None
