"""The one way in for tables of answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askwise.data.ids import as_id
from askwise.data.long import read_long
from askwise.data.responses import Responses
from askwise.data.table import Table, load_table
from askwise.data.values import Coding, Task
from askwise.data.wide import read_wide
from askwise.errors import InputError

Names = str | float | Sequence[str | float] | None


def read(
    source: Any,
    *,
    person: str | None = None,
    item: str | None = None,
    response: str | None = None,
    time: str | None = None,
    skill: str | None = None,
    columns: Names = None,
    wide: bool = False,
    ignore: Names = None,
    blanks: bool = False,
    task: Task | None = None,
    missing: Names = None,
    positive_from: float | None = None,
    encoding: str = "utf-8",
) -> Responses:
    """Read a table of answers.

    Parameters
    ----------
    source
        A CSV, TSV, gzip or Parquet file, or a Polars or pandas frame.
    person, item, response, time, skill
        The column of each role, where its header is not a usual one.
    columns
        The name of every column, for a file with no header.
    wide
        The table has one row per person and one column per item.
    ignore
        Columns of a wide table that are not items.
    blanks
        Keep the empty cells of a wide table as rows with no response, to predict them.
    task
        "binary" or "numeric". By default the responses decide.
    missing
        Values that mean no answer.
    positive_from
        Makes responses binary: 1 from this value up.
    encoding
        Of a text file.

    Examples
    --------
    >>> import polars as pl
    >>> read(pl.DataFrame({"student": ["a", "b"], "q1": [1, 0], "q2": [1, None]}), wide=True)
    <3 binary responses of 2 people to 2 items>
    """
    named = {"person": person, "item": item, "response": response, "time": time, "skill": skill}
    roles = {role: str(name) for role, name in named.items() if name is not None}
    coding = Coding(task, listed(missing), positive_from).checked()
    table = load_table(source, listed(columns), encoding)
    if not len(table.rows):
        raise table.error("has no rows. It needs a header, and rows of answers below it.")
    if not wide:
        return read_long(table, roles, coding)
    if others := [f"--{role}" for role in roles if role != "person"]:
        raise InputError(f"A wide table has no column for {' or '.join(others)}. Leave out that, or --wide.")
    return read_wide(table, roles.get("person"), listed(ignore), blanks, coding)


def as_responses(data: Any) -> Responses:
    return data if isinstance(data, Responses) else read(data)


def as_pairs(data: Any, usual: Mapping[str, str]) -> Responses:
    return data if isinstance(data, Responses) else read_pairs(load_table(data), {}, usual)


def read_pairs(table: Table, named: Mapping[str, str], usual: Mapping[str, str]) -> Responses:
    """Only who and what, from a long table. A header in `usual` serves for a role that is not named."""
    known = {role: name for role, name in usual.items() if name in table.names and name not in named.values()}
    return read_long(table, known | dict(named), None)


def listed(names: Names) -> list[str]:
    """A list of texts from one value, from several, or from a text with commas."""
    if isinstance(names, str):
        names = names.split(",")
    values = [] if names is None else [names] if not isinstance(names, Iterable) else names
    return [(as_id(value) or "").strip() for value in values]
