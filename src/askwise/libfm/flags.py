"""libFM's flags, which have one dash and take lists with commas."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from askwise.errors import InputError, check_whole

USAGE = """\
Usage: askwise libfm -task r|c -train FILE -test FILE [FLAGS]

  Fit and predict as libFM does, on its text files.

  -task r|c         Regression, or classification of targets above 0 against the rest
  -method NAME      mcmc (the default), als, sgd or sgda
  -dim k0,k1,k2     Intercept (0 or 1), biases (0 or 1) and rank  [default: 1,1,8]
  -iter N           [default: 100]
  -init_stdev X     Of the factors at a random start  [default: 0.1]
  -regular r0,r1,r2 The L2 penalties of als and sgd. With -meta, als takes 1 + 2 x groups
  -learn_rate X     Needed by sgd and sgda
  -meta FILE        The group of each feature, one a line
  -validation FILE  Needed by sgda
  -seed N           [default: 0]
  -out FILE         Write one prediction for each test row
  -rlog FILE        Write the measures of each iteration, with tabs
  -save_model FILE, -load_model FILE
                    For als, sgd and sgda
  -threads N        [default: every core]"""

_UNSUPPORTED = {
    "relation": "Join the blocks into plain rows, or give attributes to askwise fit, which never copies them",
    "cache_size": "It is for libFM's binary files: give the text files",
    "verbosity": "Leave it out",
}


class Flags(NamedTuple):
    task: str
    train: Path
    test: Path
    method: str = "mcmc"
    dim: Sequence[int] = (1, 1, 8)
    iter: int = 100
    init_stdev: float = 0.1
    regular: Sequence[float] = ()
    learn_rate: Sequence[float] = ()
    meta: Path | None = None
    validation: Path | None = None
    seed: int = 0
    out: Path | None = None
    rlog: Path | None = None
    save_model: Path | None = None
    load_model: Path | None = None
    threads: int | None = None


def _amount(text: str) -> float:
    if not 0 <= (value := float(text)) < math.inf:
        raise ValueError
    return value


def _count(text: str) -> int:
    _amount(text)
    return int(text)


def _each(read: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    return lambda text: [read(part) for part in re.split("[,;]", text.strip("'\"’‘"))]


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["task", "method"], str),
    **dict.fromkeys(["iter", "seed", "threads"], _count),
    **dict.fromkeys(["regular", "learn_rate"], _each(_amount)),
    "dim": _each(_count),
    "init_stdev": _amount,
}


def parse(words: Sequence[str]) -> Flags:
    given: dict[str, Any] = {}
    for flag, text in zip(words[::2], [*words[1::2], None], strict=False):
        name = flag.removeprefix("-").removeprefix("-")
        if name in _UNSUPPORTED:
            raise InputError(f"askwise libfm does not support -{name}. {_UNSUPPORTED[name]}.")
        if name not in Flags._fields or name == flag:
            raise InputError(f"askwise libfm has no flag {flag!r}. See askwise libfm -help.")
        if name in given or text is None or (text.lstrip("-") in Flags._fields and text.startswith("-")):
            raise InputError(f"-{name} must be given once, with a value after it.")
        try:
            given[name] = _READERS.get(name, Path)(text)
        except ValueError:
            kind = "" if name in ("regular", "learn_rate", "init_stdev") else "whole "
            raise InputError(
                f"-{name} takes {kind}numbers of 0 or more, not {text!r}. See askwise libfm -help."
            ) from None
    if lacking := [f"-{name}" for name in ("task", "train", "test") if name not in given]:
        raise InputError(f"askwise libfm needs {' and '.join(lacking)}. See askwise libfm -help.")
    return _checked(Flags(**given))


def _checked(flags: Flags) -> Flags:
    if flags.task not in ("r", "c"):
        raise InputError(f"-task must be r for regression or c for classification, not {flags.task!r}.")
    if flags.method not in ("mcmc", "als", "sgd", "sgda"):
        raise InputError(f"-method must be mcmc, als, sgd or sgda, not {flags.method!r}.")
    if len(flags.dim) != 3:
        raise InputError("-dim needs three numbers, as in 1,1,8: the intercept, the biases and the rank.")
    check_whole("-iter", flags.iter, 0 if flags.load_model else 1, 1_000_000)
    if flags.method in ("sgd", "sgda") and len(flags.learn_rate) not in (1, 3):
        raise InputError(f"-method {flags.method} needs -learn_rate, with one rate or three. Try 0.01.")
    if flags.method == "sgda" and not flags.validation:
        raise InputError("-method sgda learns its penalties on other rows. Give those with -validation.")
    if flags.method == "mcmc" and (flags.save_model or flags.load_model):
        raise InputError(
            f"-{'save' if flags.save_model else 'load'}_model is for als, sgd and sgda, as in libFM: "
            "its file holds one point. askwise fit --inference mcmc saves a whole chain."
        )
    return flags
