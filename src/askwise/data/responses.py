"""Who answered what, and how."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from askwise.data.attributes import Attributes
from askwise.data.columns import Columns
from askwise.data.ids import Ids, Vocabulary
from askwise.data.table import free_name
from askwise.data.values import Coding, Task
from askwise.errors import InputError
from askwise.numerics.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """One row per answer, as `askwise.read` returns them."""

    person: Ids
    item: Ids
    response: Floats  # 0 or 1 when binary; NaN where the row has none
    task: Task
    positive_from: float | None  # where other numbers were cut in two, if they were
    origin: str  # what messages call the table
    roles: dict[str, str] = field(default_factory=dict)  # the header that each role came from
    extras: dict[str, pl.Series] = field(default_factory=dict)  # the time and the skill, as given
    weight: Floats | None = None
    context: Columns | None = None
    attributes: dict[str, Attributes] = field(default_factory=dict)  # of the "person" and the "item"
    missing: list[str] = field(default_factory=list)  # the values that were named as no answer
    unanswered: list[str] = field(default_factory=list)  # items that the table names, and no row here has

    def __len__(self) -> int:
        return len(self.response)

    def __repr__(self) -> str:
        people, items = len(self.person.vocabulary), len(self.item.vocabulary)
        return f"<{len(self):,} {self.task} responses of {people:,} people to {items:,} items>"

    def pairs(self) -> tuple[list[Ints], list[Vocabulary]]:
        """The codes of the person and of the item, and what each stands for."""
        return [self.person.codes, self.item.codes], [self.person.vocabulary, self.item.vocabulary]

    def take(self, rows: Ints) -> Responses:
        """The rows at these positions."""
        return replace(
            self,
            person=self.person.take(rows),
            item=self.item.take(rows),
            response=self.response[rows],
            extras={role: column.gather(rows) for role, column in self.extras.items()},
            weight=None if self.weight is None else self.weight[rows],
            context=None if self.context is None else self.context.take(rows),
        )

    def answered(self) -> Responses:
        """The rows that have a response, and a weight above 0."""
        lacking = np.isnan(self.response)
        if lacking.all():
            raise InputError(
                f"{self.origin}: has no responses. It needs rows with a person, an item and a response."
            )
        if self.weight is not None and (lacking := lacking | (self.weight == 0)).all():
            raise InputError(f"{self.origin}: every response has the weight 0. Give some of them more.")
        if not lacking.any():
            return self
        kept, names = self.take(np.flatnonzero(~lacking)), self.item.vocabulary.names
        lost = np.flatnonzero(np.bincount(self.item.codes[~lacking], minlength=len(names)) == 0)
        return replace(kept, unanswered=[*self.unanswered, *(names[code] for code in lost)])

    def check_varied(self) -> None:
        if (low := self.response.min()) == self.response.max():
            raise InputError(
                f"{self.origin}: every response is {low:g}, so there is nothing to learn. "
                "Check the response column (--response) and any --positive-from."
            )

    @property
    def coding(self) -> Coding:
        return Coding(self.task, self.missing, self.positive_from)

    @property
    def context_names(self) -> list[str]:
        return [] if self.context is None else self.context.names

    def to_frame(self) -> pl.DataFrame:
        """A long table with the columns `person`, `item` and `response`, and what else each row has."""
        columns = {"person": self.person.to_series(), "item": self.item.to_series()}
        columns |= {"response": pl.Series(self.response, nan_to_null=True)} | self.extras
        if self.weight is not None:
            columns["weight"] = pl.Series(self.weight)
        for column in [] if self.context is None else self.context.each:
            if self.roles.get(column.name) != column.name:  # or else it is there, as the time or the skill
                columns[free_name(column.name, columns)] = column.cells
        return pl.DataFrame(columns)
