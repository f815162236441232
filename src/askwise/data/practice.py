"""Answers as each person's attempts, in the order of time."""

import logging
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.data.cells import JOINER, Column, Words
from askwise.data.encoding.times import find_style, read_times
from askwise.data.ids import Vocabulary
from askwise.data.responses import Responses
from askwise.data.table import Table
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Bools, Floats, Ints
from askwise.numerics.jit import jit

_log = logging.getLogger(__name__)
MOST_SKILLS = 32  # of one item
_MANY, _AGREEING = 50, 0.98  # real second attempts do not repeat the first response that often


class Skills(NamedTuple):
    names: Vocabulary
    codes: Ints  # int32 (rows, most): each row's in the order of their names, padded with −1


class Practice(NamedTuple):
    """One entry for each attempt, in order of the person and then of time."""

    starts: Ints  # of each person's attempts
    row: Ints  # the first of the table's rows that it came from
    response: Floats
    time: Floats  # in seconds, or NaN
    skills: Skills | None
    attempt: Ints  # of each of the table's rows


def as_practice(answers: Responses) -> Practice:
    """A person's consecutive rows of one item and time that each name another skill are one attempt.

    Their responses play no part in that, or a prediction would give its own away. All must be right.
    """
    time, person = _times(answers), answers.person.codes
    skills = split_skills(_column(answers, "skill")) if "skill" in answers.extras else None
    order = np.lexsort([np.nan_to_num(time), person])
    again, response = np.zeros(len(order), bool), answers.response[order]
    if skills:
        skills, keys = (
            Skills(skills.names, skills.codes[order]),
            (person, answers.item.codes, np.nan_to_num(time)),
        )
        again[1:] = np.all([np.diff(values[order]) == 0 for values in keys], axis=0)
        _keep_attempts(skills.codes, again)
    row, attempt = order[~again], np.cumsum(~again) - 1
    if skills and again.any():
        response, (rows, places) = (
            np.fmin.reduceat(response, np.flatnonzero(~again)),
            np.nonzero(skills.codes >= 0),
        )
        skills = gather_skills(
            attempt[rows], skills.codes[rows, places], len(row), skills.names, answers.origin
        )
        _log.info(
            f"{answers.origin}: {counted(int(again.sum()), 'row')} repeat an answer for another skill, "
            "and count once."
        )
    starts = np.searchsorted(person[row], np.arange(len(answers.person.vocabulary) + 1))
    attempt[order] = attempt.copy()
    return Practice(starts, row, response, time[row], skills, attempt)


def refuse_copies(answers: Responses, practice: Practice) -> None:
    """Of one answer under other skills, if they lie apart: each would then be predicted from the first."""
    if not practice.skills:
        return
    item, skill = answers.item.codes[practice.row], practice.skills.codes[:, 0]
    some = np.zeros(len(answers.item.vocabulary), np.int32)
    some[item] = skill
    columns = {"person": answers.person.codes[practice.row], "item": item, "time": practice.time}
    table = pl.DataFrame(columns | {"skill": skill, "response": practice.response})
    table = table.filter(np.isin(item, item[some[item] != skill]) & (skill >= 0))
    firsts = table.unique([*columns, "skill"], keep="first").group_by(*columns)
    agree = firsts.agg(pl.len(), agree=pl.col("response").n_unique() == 1).filter(pl.col("len") > 1)["agree"]
    if len(agree) >= _MANY and agree.sum() > _AGREEING * len(agree):
        raise InputError(
            f"{answers.origin}: {len(agree):,} answers seem to be written once for each skill, in rows that "
            "lie apart. Name the column that orders the answers with --time, or put each one's rows together."
        )


def gather_skills(rows: Ints, codes: Ints, count: int, names: Vocabulary, origin: str) -> Skills:
    """From pairs of a row and a skill."""
    ranks = np.argsort(names.names).astype(np.int32)
    pairs = np.unique(rows.astype(np.int64) * max(len(names), 1) + ranks.argsort()[codes])
    rows, rank = np.divmod(pairs, max(len(names), 1))
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    if places.max(initial=0) >= MOST_SKILLS:
        raise InputError(f"{origin}: an item has over {MOST_SKILLS} skills. Keep its main ones.")
    padded = np.full((count, places.max(initial=0) + 1), -1, np.int32)
    padded[rows, places] = ranks[rank]
    return Skills(names, padded)


def _column(answers: Responses, role: str) -> Column:
    table = Table(
        answers.origin,
        [answers.roles.get(role, role)],
        lambda _: answers.extras[role],
        np.arange(len(answers)) + 1,
    )
    return Column(table, 0)


def _times(answers: Responses) -> Floats:
    if "time" not in answers.extras or not (column := _column(answers, "time")).cells.count():
        return np.full(len(answers), np.nan)
    try:
        times = read_times(column, find_style(column)) / 1000
    except InputError as error:
        fault = str(error).partition("; empty the cell")[0].rstrip(".")
        raise InputError(f"{fault}. Rows are counted from the first answer.") from None
    if np.isnan(times).any():
        raise InputError(
            f"{answers.origin}: answer {np.isnan(times).argmax() + 1:,} has no time, so its place is "
            "unknown. "
            f"Fill it in, or delete the column {column.name!r} to go by the order of the rows."
        )
    return times


def split_skills(column: Column) -> Skills | None:
    """A bar separates several, as does DataShop's ~~. None if every cell is empty."""
    cells, texts = column.words
    lists = texts.str.replace_all(f"{JOINER}|~~", "|").str.split("|")
    codes, members = Words.of(lists.explode())
    owners, filled = np.repeat(np.arange(len(texts)), lists.list.len()), (members != "").to_numpy()
    if not filled.any():
        return None
    names, numbers = Vocabulary(members.filter(pl.Series(filled)).to_list()), np.cumsum(filled) - 1
    if len(alike := (own := pl.Series(names.names)).filter(own.str.to_lowercase().is_duplicated())):
        _log.warning(
            f"{column.table.origin}: takes {quoted(alike)} as different skills. Spell each in one way."
        )
    each = gather_skills(
        owners[filled[codes]], numbers[codes][filled[codes]], len(texts), names, column.table.origin
    )
    return Skills(names, each.codes[cells])


@jit
def _keep_attempts(skills: Ints, again: Bools) -> None:
    """A row that has no skill, or one that the attempt already has, begins another."""
    first = 0
    for row in range(len(again)):
        if again[row]:
            again[row] = skills[row, 0] >= 0 and skills[first, 0] >= 0
            for earlier in skills[first:row].ravel():
                for own in skills[row]:
                    if own == earlier >= 0:
                        again[row] = False
        if not again[row]:
            first = row
