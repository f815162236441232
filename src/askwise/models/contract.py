"""What commands, interviews and evaluations may ask of any model."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self, cast

import polars as pl

from askwise.beliefs.contract import Belief
from askwise.data.ids import Vocabulary
from askwise.data.values import Coding, Task
from askwise.models.file import Contents, write_model
from askwise.numerics.arrays import Ints

Progress = Callable[[float], None]
"""Hears how much of the work is done, from 0 to 1."""


def quiet(done: float) -> None:
    """The `Progress` that shows nothing."""


def share_of(progress: Progress, part: int, parts: int) -> Progress:
    """The `Progress` of one among several equal parts of the work."""
    return lambda done: progress((part + done) / parts)


def probability_column(level: float) -> str:
    """The header of the predicted probability of an ordinal response."""
    return f"probability_{level:.15g}"


class Model(ABC):
    """p(answers | θ). `__init__` only stores settings, and `fit` replaces what was learned in one piece,
    so a shallow copy can be refitted and a belief outlives a refit.
    """

    kind: ClassVar[str]  # names the class in a model file
    threads: int | None

    @abstractmethod
    def fit(self, data: Any, progress: Progress = quiet) -> Self:
        """Learn from `Responses`, or from whatever `askwise.read` takes."""

    @abstractmethod
    def predict(self, data: Any, level: float = 0.9) -> pl.DataFrame:
        """`prediction`, `lower` and `upper` for each row, in order."""

    @abstractmethod
    def start(self, people: int = 1) -> Belief:
        """The belief about that many new people."""

    @abstractmethod
    def check_response(self, response: float) -> None:
        """Refuse a number that is no response to this model's items."""

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """A few facts about the fit, as JSON values."""

    @property
    @abstractmethod
    def items(self) -> Vocabulary:
        """The bank, in the order that beliefs number it."""

    @property
    @abstractmethod
    def askable(self) -> Ints:
        """The items that an interview chooses among by default."""

    @property
    @abstractmethod
    def context(self) -> list[str]:
        """The headers that a table to predict needs, beside the person and the item."""

    @property
    @abstractmethod
    def coding(self) -> Coding:
        """How its responses were read."""

    @property
    def task(self) -> Task:
        return cast(Task, self.coding.task)

    @property
    @abstractmethod
    def roles(self) -> dict[str, str]:
        """The header that each role had in training."""

    @abstractmethod
    def contents(self) -> Contents:
        """All that a model file must hold."""

    @classmethod
    @abstractmethod
    def from_contents(cls, contents: Contents) -> Self:
        """Raises KeyError, TypeError or ValueError on anything that `contents` could not have given."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model for `askwise.load`. An earlier file stays whole if this fails."""
        write_model(path, self.kind, self.contents())
