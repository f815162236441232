"""The files that the flags name."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askwise.data.libfm import read_libfm, read_meta
from askwise.data.writing import check_output
from askwise.errors import InputError
from askwise.fm.design import Examples
from askwise.libfm.flags import Flags
from askwise.numerics.arrays import Ints

_LARGEST = 100_000


class Inputs(NamedTuple):
    train: Examples
    test: Examples
    validation: Examples | None
    groups: Ints | None

    @classmethod
    def read(cls, flags: Flags) -> Inputs:
        _check_outputs(flags)
        _note_unused(flags)
        train, test = _examples(flags.train, flags.task), _examples(flags.test, flags.task)
        if flags.method != "mcmc" and (largest := abs(train.matrix.values).max(initial=0)) > _LARGEST:
            raise InputError(
                f"{flags.train}: has the value {largest:g}, and -method {flags.method} works in the "
                "data's own "
                f"units. Scale the features to under {_LARGEST:,}, or use -method mcmc."
            )
        if flags.task == "c" and not np.ptp(train.response):
            raise InputError(
                f"{flags.train}: has one class only. -task c needs targets above 0, and others of 0 or less."
            )
        validation = (
            _examples(flags.validation, flags.task) if flags.validation and flags.method == "sgda" else None
        )
        width = max(own.matrix.width for own in (train, test, validation) if own)
        groups = read_meta(flags.meta) if flags.meta else None
        if groups is not None and groups.max(initial=0) >= max(len(groups), 1000):
            raise InputError(
                f"{flags.meta}: has the group {groups.max():,}. Number the groups from 0, with no gaps."
            )
        if groups is not None and len(groups) < width:
            raise InputError(
                f"{flags.meta}: has {len(groups):,} lines. "
                f"It needs a group for each of {width:,} features, numbered from 0."
            )
        return cls(train, test, validation, groups).widened(max(width, 0 if groups is None else len(groups)))

    def widened(self, width: int) -> Inputs:
        def wide(examples: Examples) -> Examples:
            return examples._replace(matrix=replace(examples.matrix, width=width))

        groups = (
            None
            if self.groups is None
            else np.pad(self.groups[:width], (0, max(width - len(self.groups), 0)))
        )
        return Inputs(wide(self.train), wide(self.test), self.validation and wide(self.validation), groups)


def _examples(path: Path, task: str) -> Examples:
    matrix, targets = read_libfm(path)
    return Examples.of(matrix, targets > 0 if task == "c" else targets)


def _check_outputs(flags: Flags) -> None:
    inputs = [path for path in (flags.train, flags.test, flags.validation, flags.meta) if path]
    outputs = [path for path in (flags.out, flags.rlog, flags.save_model) if path]
    for path in outputs:  # only a model may take the place of the model that it continues
        check_output(
            path, [*inputs, flags.load_model] if flags.load_model and path is not flags.save_model else inputs
        )
    files = [path.resolve() for path in outputs if path.is_file() or not path.exists()]
    if len(set(files)) < len(files):
        raise InputError("-out, -rlog and -save_model must name different files.")


def _note_unused(flags: Flags) -> None:
    users = {"regular": ("als", "sgd"), "learn_rate": ("sgd", "sgda"), "validation": ("sgda",)}
    for name, methods in users.items():
        if getattr(flags, name) and flags.method not in methods:
            logging.getLogger(__name__).warning(f"-{name} has no effect on -method {flags.method}.")
