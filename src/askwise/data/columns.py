"""Columns of side information as they were given: the context of answers, or the attributes of ids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from askwise.data.cells import Column
from askwise.data.roles import find_named, matching
from askwise.data.table import Table
from askwise.errors import InputError, quoted
from askwise.numerics.arrays import Ints

KINDS = ("category", "number", "date", "set")
Kinds = str | Mapping[str, str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Columns:
    origin: str  # what messages call the table
    names: list[str]
    cells: list[pl.Series]
    rows: Ints  # each row's number, as its owner sees it
    kinds: dict[str, str] = field(default_factory=dict)  # those that the user declared, by header
    time: str | None = None  # the header that has the time role
    identity: object = field(default_factory=object, init=False)  # recognises these rows without holding them

    @classmethod
    def of(cls, table: Table, places: Sequence[int], time: str | None = None) -> Columns:
        names = [table.names[at] for at in places]
        for at, name in zip(places, names, strict=True):
            if not name or names.count(name) > 1:
                raise table.error("needs a header of its own. Give it one, or delete it.", column=at)
        return cls(table.origin, names, [table.column(at) for at in places], table.rows, time=time)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of {quoted(self.names)}>"

    @cached_property
    def each(self) -> list[Column]:
        table = Table(self.origin, self.names, self.cells.__getitem__, self.rows)
        return [Column(table, at) for at in range(len(self.names))]

    def find(self, name: str) -> Column:
        """The column that a model needs."""
        return self.each[find_named(self.each[0].table, name, "the model")]

    def take(self, rows: Ints) -> Columns:
        """The rows at these positions."""
        return replace(self, cells=[cells.gather(rows) for cells in self.cells], rows=self.rows[rows])

    def declaring(self, kinds: Mapping[str, str]) -> Columns:
        """With those of the kinds that name a column here."""
        own = {self.names[at]: kind for name, kind in kinds.items() for at in matching(self.names, name)}
        return replace(self, kinds=own)


def checked_kinds(kinds: Kinds, names: Sequence[str]) -> dict[str, str]:
    """What the user declared about the columns with these headers."""
    if isinstance(kinds, str):
        pairs = [entry.rpartition(":")[::2] for entry in kinds.split(",") if entry.strip()]
    elif isinstance(kinds, Mapping | None):
        pairs = list((kinds or {}).items())
    else:
        raise InputError(f"kinds must be a dict, or a text such as 'zip:category', not {kinds!r}.")
    declared = {}
    for given, kind in pairs:
        name, kind = str(given).strip(), str(kind).strip().lower()
        if not name:
            raise InputError(f"--kinds needs COLUMN:KIND, as in zip:category,when:date, not {kind!r}.")
        if kind not in KINDS:
            raise InputError(f"--kinds: there is no kind called {kind!r}. Choose among {quoted(KINDS)}.")
        if not matching(names, name):
            fix = f"Choose among {quoted(names, 12)}" if names else "Name it with --context too"
            raise InputError(f"--kinds: {name!r} is no column of the context or of a features file. {fix}.")
        declared[name] = kind
    return declared
