"""Every model, by the name that users and model files call it."""

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any

from askwise.errors import InputError
from askwise.fm.methods import METHODS
from askwise.models.contract import Model
from askwise.models.factorization import Factorization
from askwise.models.file import is_table, read_model
from askwise.models.irt import IRT
from askwise.models.irt.families import FAMILIES
from askwise.models.tracing.bkt import BKT
from askwise.models.tracing.dkt import DKT
from askwise.models.tracing.ktm import KTM

MODELS: dict[str, tuple[type[Model], dict[str, Any]]] = {
    "bias": (Factorization, {"rank": 0}),
    "fm": (Factorization, {}),
    **{name: (Factorization, {"inference": name}) for name in METHODS},
    **{name: (IRT, {"model": name}) for name in FAMILIES},
    **{tracer.kind: (tracer, {}) for tracer in (KTM, BKT, DKT)},
}


def make_model(name: str, **settings: Any) -> Model:
    """From a name such as `fm`, `fm:5` for a rank or `2pl:3` for dimensions. None keeps a default."""
    base, _, rank = name.strip().lower().partition(":")
    if base not in MODELS or not (rank == "" or (rank.isascii() and rank.isdigit())):
        raise InputError(f"There is no model called {name!r}. Choose among {', '.join(MODELS)} and fm:RANK.")
    kind, fixed = MODELS[base]
    chosen = {key: value for key, value in settings.items() if value is not None}
    chosen |= {"dimensions" if kind is IRT else "rank": int(rank)} if rank else {}
    if "encoding" not in _settings_of(kind):  # it reads no file of its own
        chosen.pop("encoding", None)
    if foreign := sorted(chosen.keys() - _settings_of(kind)):
        raise InputError(f"The model {base!r} has no setting --{foreign[0].replace('_', '-')}. Leave it out.")
    if clash := [key for key in fixed if chosen.get(key, fixed[key]) != fixed[key]]:
        raise InputError(f"The model {base!r} has its own {clash[0]}. Leave out the {clash[0]}.")
    build: Callable[..., Model] = kind
    return build(**chosen | fixed)


def make_models(names: Sequence[str], **settings: Any) -> dict[str, Model]:
    """Models to set side by side: each takes the settings that it has, unless its name fixes them."""
    entries = [MODELS.get(name.strip().lower().partition(":")[0], MODELS["fm"]) for name in names]
    anyones = set().union(*(_settings_of(kind) for kind, _ in entries))
    models = {}
    for name, (kind, fixed) in zip(names, entries, strict=True):
        others = anyones - _settings_of(kind) | set(fixed)
        models[name] = make_model(
            name, **{key: value for key, value in settings.items() if key not in others}
        )
    return models


def _settings_of(kind: type[Model]) -> set[str]:
    return set(inspect.signature(kind).parameters)


def load(path: str | os.PathLike[str], encoding: str = "utf-8") -> Model:
    """Open a file that `Model.save` or `askwise fit` wrote, or a table of items. It runs no code from it."""
    if is_table(path):
        return IRT.read_bank(path, encoding=encoding)
    return read_model(path, {kind.kind: kind.from_contents for kind, _ in MODELS.values()})
