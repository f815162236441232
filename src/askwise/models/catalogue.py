"""Every model, by the name that users and model files call it."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from askwise.errors import InputError
from askwise.fm.methods import METHODS
from askwise.models.contract import Model
from askwise.models.factorization import Factorization
from askwise.models.file import read_model

MODELS: dict[str, tuple[type[Model], dict[str, Any]]] = {
    "bias": (Factorization, {"rank": 0}),
    "fm": (Factorization, {}),
    **{name: (Factorization, {"inference": name}) for name in METHODS},
}


def make_model(name: str, **settings: Any) -> Model:
    """A model from a name such as `fm`, or `fm:5` for a rank. A setting of None keeps its default."""
    base, _, rank = name.strip().lower().partition(":")
    if base not in MODELS or not (rank == "" or (rank.isascii() and rank.isdigit())):
        raise InputError(f"There is no model called {name!r}. Choose among {', '.join(MODELS)} and fm:RANK.")
    kind, fixed = MODELS[base]
    chosen = {key: value for key, value in settings.items() if value is not None}
    chosen |= {"rank": int(rank)} if rank else {}
    if clash := [key for key in fixed if chosen.get(key, fixed[key]) != fixed[key]]:
        raise InputError(f"The model {base!r} has its own {clash[0]}. Leave out the {clash[0]}.")
    build: Callable[..., Model] = kind
    return build(**chosen | fixed)


def make_models(names: Sequence[str], **settings: Any) -> dict[str, Model]:
    """Models to set side by side: a setting that a name fixes gives way to that name."""

    def unfixed(name: str) -> dict[str, Any]:
        fixed = MODELS.get(name.strip().lower().partition(":")[0], (Model, {}))[1]
        return {key: value for key, value in settings.items() if key not in fixed}

    return {name: make_model(name, **unfixed(name)) for name in names}


def load(path: str | os.PathLike[str]) -> Model:
    """Open a file that `Model.save` or `askwise fit` wrote. It runs no code from the file."""
    return read_model(path, {kind.kind: kind.from_contents for kind, _ in MODELS.values()})
