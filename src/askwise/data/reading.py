"""The one way in for tables of answers."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from askwise.data.attributes import read_attributes as read_attributes
from askwise.data.attributes import read_attributes_of
from askwise.data.columns import Kinds, checked_kinds
from askwise.data.ids import as_id
from askwise.data.long import read_long
from askwise.data.responses import Responses
from askwise.data.roles import matching
from askwise.data.table import Table
from askwise.data.tutors import load_answers
from askwise.data.values import Coding, Task
from askwise.data.wide import read_wide
from askwise.errors import InputError, quoted

Names = str | float | Sequence[str | float] | None


def read(
    source: Any,
    *,
    person: str | None = None,
    item: str | None = None,
    response: str | None = None,
    time: str | None = None,
    skill: str | None = None,
    weight: str | None = None,
    context: Names = None,
    person_features: Any = None,
    item_features: Any = None,
    kinds: Kinds = None,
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
    weight
        A column of row weights, each 0 or more. In a wide table, how many people gave each row's answers.
    context
        Columns that describe each answer, such as where it was given.
    person_features, item_features
        A file or a frame with an id in the first column, and attributes in all the others.
    kinds
        For context and attributes whose cells mislead: "zip:category,when:date", or a dict.
        The kinds are category, number, date and set.
    columns
        The name of every column, for a file with no header.
    wide
        The table has one row per person and one column per item.
    ignore
        Columns of a wide table that are not items.
    blanks
        Keep the empty cells of a wide table as rows with no response, to predict them.
    task
        "binary", "numeric" or "ordinal". By default the responses decide between the first two.
    missing
        Values that mean no answer.
    positive_from
        Makes responses binary: 1 from this value up.
    encoding
        Of the text files.

    Examples
    --------
    >>> import polars as pl
    >>> read(pl.DataFrame({"student": ["a", "b"], "q1": [1, 0], "q2": [1, None]}), wide=True)
    <3 binary responses of 2 people to 2 items>
    """
    named = {
        "person": person,
        "item": item,
        "response": response,
        "time": time,
        "skill": skill,
        "weight": weight,
    }
    roles = {role: str(name) for role, name in named.items() if name is not None}
    coding = Coding(task, listed(missing), positive_from).checked()
    table = load_answers(source, listed(columns), encoding)
    if not len(table.rows):
        raise table.error("has no rows. It needs a header, and rows of answers below it.")
    headers = [name for name in listed(context) if name]
    if not wide:
        answers = read_long(table, roles, coding, headers)
    elif others := [f"--{role}" for role in sorted(roles.keys() - {"person", "weight"})] + [
        "--context"
    ] * bool(headers):
        raise InputError(f"A wide table has no column for {' or '.join(others)}. Leave out that, or --wide.")
    else:
        answers = read_wide(table, roles, listed(ignore), blanks, coding)
    answers = replace(answers, missing=list(coding.missing))
    return _described(answers, {"person": person_features, "item": item_features}, kinds, encoding)


def _described(answers: Responses, sources: Mapping[str, Any], kinds: Kinds, encoding: str) -> Responses:
    """With the attributes of its people and items, and the kinds that the user declared."""
    attributes = {
        role: read_attributes_of(ids.vocabulary, role, sources[role], encoding)
        for role, ids in (("person", answers.person), ("item", answers.item))
        if sources[role] is not None
    }
    context = answers.context
    tables = [context, *(own.columns for own in attributes.values())]
    declared = checked_kinds(kinds, [name for own in tables if own is not None for name in own.names])
    return replace(
        answers,
        context=None if context is None else context.declaring(declared),
        attributes={role: own.declaring(declared) for role, own in attributes.items()},
    )


def as_responses(data: Any, levels: bool = False) -> Responses:
    """Where `levels` are expected, a rare 2 among 0 and 1 is no stray."""
    return data if isinstance(data, Responses) else read(data, task="ordinal" if levels else None)


def as_pairs(data: Any, usual: Mapping[str, str], context: Sequence[str] = ()) -> Responses:
    if not isinstance(data, Responses):
        return read_pairs(load_answers(data), {}, usual, context)
    given = data.context_names
    if lacking := [name for name in context if not matching(given, name)]:
        raise InputError(
            f"{data.origin}: the model needs the context {quoted(lacking, 20)}. "
            f"Read the table with context={list(context)!r}."
        )
    return data


def as_more(data: Any, usual: Mapping[str, str], context: Sequence[str], coding: Coding) -> Responses:
    """More answers for a model. Left to themselves, a few could be taken for another kind of response."""
    if isinstance(data, Responses):
        answers = as_pairs(data, usual, context)
    else:
        answers = read_pairs(load_answers(data), {}, usual, context, coding.for_more())
    if answers.positive_from != coding.positive_from:
        raise InputError(
            f"{answers.origin}: these responses are not coded as the model's were. "
            f"Read them with task={coding.task!r} and positive_from={coding.positive_from!r}."
        )
    if unused := [name for name in answers.context_names if not matching(context, name)]:
        logging.getLogger(__name__).warning(f"{answers.origin}: the model does not use {quoted(unused)}.")
    return answers


def read_like(
    source: Any, layout: Mapping[str, Any], usual: Mapping[str, str], context: Sequence[str], coding: Coding
) -> Responses:
    """With the keywords of `read`. Where they are silent, as a model's training answers were read."""
    given = {name: value for name, value in layout.items() if value is not None}
    given["missing"] = [*listed(given.get("missing")), *coding.missing]
    table = load_answers(source, listed(given.pop("columns", None)), given["encoding"])
    roles = ["person"] if given["wide"] else ["person", "item", "response", "time", "skill"]
    known = {
        role: usual[role]
        for role in roles
        if usual.get(role) in table.names and usual[role] not in given.values()
    }
    options: dict[str, Any] = coding.for_more()._asdict() | known | {"context": list(context)} | given
    return read(table, **options)


def read_pairs(
    table: Table,
    named: Mapping[str, str],
    usual: Mapping[str, str],
    context: Sequence[str] = (),
    coding: Coding | None = None,
) -> Responses:
    """Who, what and the context of a long table. A header in `usual` serves for a role not named."""
    known = {role: name for role, name in usual.items() if name in table.names and name not in named.values()}
    return read_long(table, known | dict(named), coding, context)


def listed(names: Names) -> list[str]:
    """A list of texts from one value, from several, or from a text with commas."""
    if isinstance(names, str):
        names = names.split(",")
    values = [] if names is None else [names] if not isinstance(names, Iterable) else names
    return [(as_id(value) or "").strip() for value in values]
