"""What commands, interviews and evaluations may ask of any model."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self, cast

import numpy as np
import polars as pl

from askwise.beliefs.contract import Belief
from askwise.data.ids import Vocabulary
from askwise.data.reading import as_more
from askwise.data.responses import Responses
from askwise.data.values import Coding, Task
from askwise.errors import InputError
from askwise.models.file import Contents, write_model
from askwise.models.scores import Scores, score_table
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


def fitted[Learned](learned: Learned | None) -> Learned:
    if learned is None:
        raise InputError("This model is not fitted yet. Call fit first.")
    return learned


class Model(ABC):
    """p(answers | θ). `__init__` only stores settings, and `fit` replaces what was learned in one piece,
    so a shallow copy can be refitted and a belief outlives a refit.
    """

    kind: ClassVar[str]  # names the class in a model file
    traces: ClassVar[bool] = False  # whether people learn, so that a row is predicted from their earlier ones
    threads: int | None

    @abstractmethod
    def fit(self, data: Any, progress: Progress = quiet) -> Self:
        """Learn from `Responses`, or from whatever `askwise.read` takes."""

    @abstractmethod
    def predict(self, data: Any, level: float = 0.9) -> pl.DataFrame:
        """`prediction`, `lower` and `upper` for each row, in order."""

    def score(self, data: Any, method: str = "eap") -> pl.DataFrame:
        """One row per person, from these answers alone, with a standard error beside each estimate.

        `expected_score` is the mean response that the person would give to the whole bank. An item response
        model adds `ability`, by the `method` "eap", "map", "ml" or "wle".
        """
        return score_table(
            self._more(data), self.items, lambda answers: self._scores(answers, str(method).lower())
        )

    @abstractmethod
    def _scores(self, answers: Responses, method: str) -> Scores:
        """Of answers to known items."""

    def _more(self, data: Any) -> Responses:
        """Answers that are read as those in training were, and are on the same scale."""
        answers = as_more(data, self.roles, self.context, self.coding)
        values = np.unique(answers.response[~np.isnan(answers.response)])
        for value in values if self.task != "numeric" or len(values) < 2 else values[[0, -1]]:
            self.check_response(float(value))
        return answers

    def item_table(self) -> pl.DataFrame:
        """One row per item: its parameters with their standard errors, and a `flag` if it is not sound."""
        flags = pl.DataFrame(
            {"item": list(self.flags), "flag": list(self.flags.values())}, {"item": str, "flag": str}
        )
        table = self._item_columns().join(flags, "item", "full", coalesce=True, maintain_order="left_right")
        return table.with_columns(pl.col("answers").fill_null(0))

    @abstractmethod
    def _item_columns(self) -> pl.DataFrame:
        """`item`, `answers` and the model's own columns."""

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
    def flags(self) -> dict[str, str]:
        """What is wrong with some items. One that nobody answered is not in the bank."""

    @property
    def askable(self) -> Ints:
        """The items that an interview chooses among by default."""
        sound = np.ones(len(self.items) + 1, bool)
        sound[self.items.find(self.flags)] = False
        return np.flatnonzero(sound[:-1])

    @property
    def context(self) -> list[str]:
        """The headers that a table to predict needs, beside the person and the item."""
        return []

    @property
    def takes_levels(self) -> bool:
        """Whether responses are to be read as ordered levels, unless the user says otherwise."""
        return False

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

    @property
    def pace(self) -> float:
        """The usual seconds between answers, for a model that goes by time."""
        return 0.0

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model for `askwise.load`. An earlier file stays whole if this fails."""
        write_model(path, self.kind, self.contents())
