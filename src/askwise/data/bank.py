"""Which column of an item bank holds which parameter. Headers decide, and unclear ones are refused."""

import logging
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.data.content import item_ids
from askwise.data.ids import Vocabulary
from askwise.data.roles import headed, key
from askwise.data.table import Table, plain_column
from askwise.data.values import NOTHING, as_numbers, parse
from askwise.errors import quoted
from askwise.numerics.arrays import Floats

_ADVICE = "Head the columns discrimination, then difficulty or intercept, and guessing if there is one."
_SLOPE = r"(?:disc|discrim|discrimination|slope|alpha|a)(?:a|param)?(\d*)"
_DIFFICULTY = r"(?:diff|difficulty|threshold|location|step|beta|b)(?:b|param)?(\d*)"
_GUESSING = r"(?:pseudo)?guess(?:ing)?c?|lower(?:asymptote)?|[cg](?:param)?"
_SHARED = "model", "levels", "correlations", "abilitymean", "abilitysd"
_STATISTICS = r"(?i)(.*[\W_])?(se|infit|outfit|rmsd|correlation)([\W_].*)?"
_UNFLAGGED = [*NOTHING, "0", "no", "n", "false", "ok"]


class Parameters(NamedTuple):
    """With a row for each item. An empty cell is NaN."""

    ids: Vocabulary
    dimensions: list[str]
    slopes: Floats | None  # (items, dimensions)
    places: Floats  # (items, thresholds)
    are_intercepts: bool  # or else they are difficulties
    guessing: Floats | None
    flags: list[str]
    shared: dict[str, str]  # the model, the levels and the population, where the table gives them

    def numbers(self, name: str) -> Floats:
        """Those of a shared cell."""
        return as_numbers(pl.Series(self.shared[name].removeprefix("'").split("|")).str.strip_chars())


def read_parameters(table: Table) -> Parameters:
    named = _dimensions(table)
    slopes, difficulties = list(named) or _find(table, _SLOPE), _find(table, _DIFFICULTY)
    intercepts, letters = _find(table, r"intercept(\d*)"), _find(table, r"d(\d*)")
    guessing, upper = _find(table, _GUESSING), _find(table, r"u|upper(?:asymptote)?")
    if letters and key(table.names[letters[0]]) == "d0" and not _numbers(table, letters[:1]).any():
        letters = letters[1:]  # mirt's partial credit lists the intercept of the lowest level too
    if letters and difficulties and guessing:  # as in catR
        upper = letters
    elif letters and not difficulties and (headed(table, {"a1"}) or len(letters) > 1):  # as in mirt
        intercepts = letters
    elif letters or (headed(table, {"c"}) and not difficulties):
        unclear = table.names[(letters or guessing)[0]]
        raise table.error(
            f"the column {unclear!r} could be a difficulty, an intercept or an asymptote. {_ADVICE}"
        )
    if difficulties and intercepts:
        raise table.error("has both difficulties and intercepts. Keep one of the two.")
    if not (difficulties or intercepts):
        raise table.error(
            f"is not an askwise model, nor an item bank. Make a model with askwise fit. For a bank: {_ADVICE}"
        )
    if upper and (abs(_numbers(table, upper) - 1) > 1e-9).any():
        raise table.error(
            "is not 1 throughout. askwise has no upper asymptotes; if this is the constant 1.702, "
            "multiply the "
            "discriminations by it and delete the column.",
            column=upper[0],
        )
    ids, id_column = item_ids(table)
    _check_unused(
        table, {*slopes, *difficulties, *intercepts, *letters, *guessing, *upper, id_column}, bool(slopes)
    )
    flags = ["" if flag.lower() in _UNFLAGGED else flag for flag in _texts(table, "flag")]
    shared = {name: _one(table, name) for name in _SHARED}
    return Parameters(
        ids,
        [named.get(at, str(place + 1)) for place, at in enumerate(slopes)] if slopes[1:] else [],
        _numbers(table, slopes) if slopes else None,
        _numbers(table, difficulties or intercepts),
        bool(intercepts),
        _numbers(table, guessing)[:, 0] if guessing else None,
        flags or [""] * len(table.rows),
        {name: text for name, text in shared.items() if text},
    )


def _find(table: Table, pattern: str) -> list[int]:
    """One parameter's columns: a single one, or several of one stem that are numbered in a row."""
    found = {at: match for at, name in enumerate(table.names) if (match := re.fullmatch(pattern, key(name)))}
    order = sorted((int(match[1] or -9) if match.groups() else -9, at) for at, match in found.items())
    stems = {match[0].rstrip("0123456789") for match in found.values()}
    if len(stems) > 1 or any(later != number + 1 for (number, _), (later, _) in pairwise(order)):
        names = quoted(table.names[at] for at in found)
        raise table.error(
            f"has the columns {names}, which repeat or leave a gap. Give one for each threshold."
        )
    return [at for _, at in order]


def _dimensions(table: Table) -> dict[int, str]:
    """The columns `discrimination_NAME`, if there are several."""
    matches = (re.fullmatch(r"(?i)discrimination[_ ](.+)", name) for name in table.names)
    errors = {f"{name}_se" for name in table.names}
    named = {at: match[1] for at, match in enumerate(matches) if match and match[0] not in errors}
    return named if len(named) > 1 else {}


def _check_unused(table: Table, used: set[int | None], has_slopes: bool) -> None:
    """A column of fractions may be a parameter under a header that is not known here."""
    others = [at for at, name in enumerate(table.names) if at not in used and key(name) not in _SHARED]
    others = [at for at in others if not re.fullmatch(_STATISTICS, table.names[at])]
    if names := [
        table.names[at] for at in others if (parse(plain_column(table, at), []).numbers % 1 > 0).any()
    ]:
        if not (has_slopes or headed(table, {"model"})):
            raise table.error(
                f"has no discrimination, unless it is among {quoted(names)}. {_ADVICE} Or add a column "
                "`model`."
            )
        logging.getLogger(__name__).warning(
            f"{table.origin}: did not take {quoted(names)} for parameters. {_ADVICE}"
        )


def _numbers(table: Table, columns: list[int]) -> Floats:
    cells = [plain_column(table, at) for at in columns]
    parsed = parse(pl.concat([own.cast(str) for own in cells]), [])
    numbers, text = parsed.numbers.reshape(len(cells), -1).T, parsed.text.reshape(len(cells), -1).T
    for row, place in np.argwhere(text)[:1].tolist():
        raise table.error(
            f"{quoted([cells[place][row]])} is not a number. Write one such as 1.25.", row, columns[place]
        )
    return numbers


def _texts(table: Table, name: str) -> list[str]:
    found = headed(table, {name})
    return plain_column(table, found[0]).cast(str).fill_null("").str.strip_chars().to_list() if found else []


def _one(table: Table, name: str) -> str:
    if len(texts := set(_texts(table, name)) - {""}) > 1:
        raise table.error(
            f"must be the same in every row, and has {quoted(sorted(texts))}.",
            column=headed(table, {name})[0],
        )
    return "".join(texts)
