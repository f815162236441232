"""Tables about skills: which items need them, what they build on, and their rates."""

import os
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
lazy from scipy import sparse

from askwise.data.cells import Column
from askwise.data.content import item_ids
from askwise.data.ids import Vocabulary
from askwise.data.practice import Skills, gather_skills, split_skills
from askwise.data.roles import USUAL, find_named, headed, key
from askwise.data.table import Table, load_table, plain_column, read_ids
from askwise.data.values import parse
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Bools, Floats, Ints


def read_skills(source: Any, items: Vocabulary, encoding: str) -> tuple[Vocabulary, Skills]:
    """A Q-matrix, for these items and then for any others that it has."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".npz":
        origin, (ids, skills) = str(source), _from_scipy(Path(source))
    else:
        table = load_table(source, None, encoding)
        origin, (ids, skills) = (
            table.origin,
            _listed(table) if headed(table, USUAL["skill"]) else _marked(table),
        )
    if len(lacking := np.flatnonzero((rows := ids.find(items.names)) < 0)):
        raise InputError(
            f"{origin}: has no row for {counted(len(lacking), 'item')}, such as "
            f"{quoted(items.names[k] for k in lacking[:3])}. Its own ids are like {ids.examples()}: "
            "write them as the answers do."
        )
    others = np.setdiff1d(np.arange(len(ids)), rows)
    return Vocabulary(items.names + [ids.names[row] for row in others]), Skills(
        skills.names, skills.codes[np.r_[rows, others]]
    )


def read_q_matrix(source: Any, items: Vocabulary, encoding: str) -> tuple[list[str], Bools]:
    """The skills, and which of them each of these items needs. None may be idle."""
    names, codes = read_skills(source, items, encoding)[1]
    needs = np.zeros((len(items), len(names) + 1), bool)
    np.put_along_axis(needs, codes[: len(items)], True, axis=1)
    for axis, labels, fault in (1, items, "needs no skill"), (0, names, "is needed by no answered item"):
        if len(idle := np.flatnonzero(~needs[:, :-1].any(axis=axis))):
            raise InputError(
                f"In the Q-matrix, {quoted(labels.names[k] for k in idle)} {fault}. Fill that in, or "
                "leave it out."
            )
    return names.names, needs[:, :-1]


def _from_scipy(path: Path) -> tuple[Vocabulary, Skills]:
    """Its rows and its columns are numbered from 0."""
    try:
        matrix = sparse.load_npz(path).tocoo()
    except Exception as error:  # damage surfaces as many different errors
        raise InputError(f"{path}: cannot be read as a matrix from scipy.sparse.save_npz.") from error
    ids, names = (Vocabulary([*map(str, range(size))]) for size in matrix.shape)
    rows, columns = matrix.nonzero()
    return ids, gather_skills(rows, columns, len(ids), names, str(path))


def _listed(table: Table) -> tuple[Vocabulary, Skills]:
    """A column of skills, with one row for each item or for each of its skills."""
    found, at = headed(table, USUAL["item"] | {"id"}), headed(table, USUAL["skill"])[0]
    (codes, ids), skills = read_ids(table, found[0] if found else 0, "item"), split_skills(Column(table, at))
    if not skills:
        raise table.error("names no skill.", column=at)
    rows, places = np.nonzero(skills.codes >= 0)
    skills = gather_skills(codes[rows], skills.codes[rows, places], len(ids), skills.names, table.origin)
    if len(skills.names) > 1 and np.count_nonzero(skills.codes >= 0) == len(ids) * len(skills.names):
        raise table.error("gives every item every skill. Keep only the rows of skills that an item needs.")
    return ids, skills


def _marked(table: Table) -> tuple[Vocabulary, Skills]:
    """A column of 0 and 1 for each skill."""
    ids, at = item_ids(table)
    columns = [column for column, name in enumerate(table.names) if column != at and key(name)]
    names, needs = [table.names[column] for column in columns], np.zeros((len(ids), len(columns)), bool)
    for place, column in enumerate(columns):
        numbers, text = parse(cells := plain_column(table, column), [])
        if (odd := text | ~np.isin(np.nan_to_num(numbers), (0, 1))).any():
            row = int(odd.argmax())
            raise table.error(
                f"{quoted([cells[row]])} is not 0 or 1. Give each skill such a column.", row, column
            )
        if names.count(names[place]) > 1:
            raise table.error("repeats a header. Give each skill its own.", column=column)
        needs[:, place] = numbers == 1
    return ids, gather_skills(*np.nonzero(needs), len(ids), Vocabulary(names), table.origin)


def read_prerequisites(source: Any, skills: Vocabulary, encoding: str) -> Ints:
    """Pairs of a skill and one that it needs."""
    if isinstance(source, Mapping):
        listed = [(skill, other) for skill, others in source.items() for other in Vocabulary.of(others).names]
        source = pl.DataFrame(
            [(*Vocabulary.of([skill]).names, other) for skill, other in listed],
            ["skill", "prerequisite"],
            orient="row",
        )
    table = load_table(source, None, encoding)
    columns = [
        headed(table, keys)
        for keys in (USUAL["skill"], {"prerequisite", "prerequisites", "requires", "needs"})
    ]
    if not all(columns):
        raise table.error("needs the columns `skill` and `prerequisite`.")
    (codes, ids), needed = read_ids(table, columns[0][0], "skill"), split_skills(Column(table, columns[1][0]))
    if not needed:
        return np.zeros((0, 2), np.int32)
    if unknown := [name for own in (ids, needed.names) for name in own.names if skills.find([name])[0] < 0]:
        raise table.error(f"{quoted(unknown)} is not among the skills, which are like {skills.examples()}.")
    rows, places = np.nonzero(needed.codes >= 0)
    pairs = np.column_stack(
        [skills.find(ids.names)[codes[rows]], skills.find(needed.names.names)[needed.codes[rows, places]]]
    )
    order = TopologicalSorter[int]()
    for skill, other in pairs.tolist():
        order.add(skill, other)
    try:
        order.prepare()
    except CycleError as error:
        raise table.error(
            f"{quoted(skills.names[code] for code in error.args[1][1:])} need each other in a circle."
        ) from None
    return pairs


def read_rates(source: Any, names: Sequence[str], encoding: str) -> tuple[Vocabulary, Floats]:
    """A probability under each of those headers, for each skill. The last two are a guess and a slip."""
    table = load_table(source, None, encoding)
    codes, ids = read_ids(table, find_named(table, "skill", "BKT"), "skill")
    rates = np.column_stack(
        [parse(plain_column(table, find_named(table, name, "BKT")), []).numbers for name in names]
    )
    sound = (
        ((rates >= 0) & (rates <= 1)).all(axis=1)
        & (rates[:, -2:] > 0).all(axis=1)
        & (rates[:, -2:].sum(axis=1) < 1)
    )
    if not len(codes) or len(ids) < len(codes):
        raise table.error("needs exactly one row for each skill.")
    if not sound.all():
        raise table.error(
            "needs probabilities, with guess and slip above 0 and together below 1.", int(sound.argmin())
        )
    return ids, rates
