"""Every inference method, by name."""

from collections.abc import Callable, Iterator
from numbers import Real
from typing import NamedTuple

from askwise.errors import InputError, check_whole
from askwise.fm.design import Design
from askwise.fm.mcmc import mcmc
from askwise.fm.online import online
from askwise.fm.settings import Settings
from askwise.fm.sgd import sgd
from askwise.fm.sgvb import sgvb
from askwise.fm.state import Pass, State
from askwise.fm.variational import mean_field, variational
from askwise.numerics.threads import Map

MOST_SWEEPS, MOST_SAMPLES = 1_000_000, 100


class Method(NamedTuple):
    run: Callable[[Design, State, Settings, Map], Iterator[Pass]]
    takes: tuple[str, ...] = ()  # the settings that it has, beside the seed and the sweeps
    posterior: bool = True  # or else it finds points, which give no intervals
    draws: bool = False

    @property
    def updatable(self) -> bool:
        """Whether its result is a Gaussian, to which more rows can be added."""
        return self.posterior and not self.draws


METHODS = {
    "variational": Method(variational),
    "sgvb": Method(sgvb, ("batch_size", "samples", "learning_rate", "iterate")),
    "mcmc": Method(mcmc, draws=True),
    "mean-field": Method(mean_field),
    "online": Method(online, ("batch_size",)),
    "sgd": Method(sgd, ("learning_rate", "l2"), posterior=False),
}


def choose_method(name: str, settings: Settings) -> Method:
    """The method, once the settings are known to suit it."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no inference called {name!r}. Choose among {', '.join(METHODS)}.")
    check_whole("The seed", settings.seed, 0)
    given = {key: value for key, value in settings._asdict().items() if value is not None and key != "seed"}
    for key, value in given.items():
        if key not in ("sweeps", *METHODS[name].takes):
            takers = " and ".join(other for other in METHODS if key in METHODS[other].takes)
            raise InputError(f"{name} inference has no {key}: that is for {takers}. Leave it out.")
        _check(key, value)
    return METHODS[name]


def _check(key: str, value: object) -> None:
    if key == "iterate":
        if value not in ("mean", "last"):
            raise InputError(f"iterate must be 'mean' or 'last', not {value!r}.")
    elif key in ("learning_rate", "l2"):
        if not isinstance(value, Real) or not 0 <= float(value) < 1e30 or (value == 0 and key != "l2"):
            raise InputError(f"{key} must be a positive number, not {value!r}.")
    else:
        check_whole(key, value, 1, {"sweeps": MOST_SWEEPS, "samples": MOST_SAMPLES}.get(key, float("inf")))


def check_updatable(name: str) -> None:
    if not METHODS[name].updatable:
        raise InputError(
            f"partial_fit adds to a Gaussian posterior, which {name} does not give. "
            "Fit all the rows again, or use variational inference."
        )
