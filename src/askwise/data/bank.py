"""Which column of an item bank holds which parameter. Headers decide, and unclear ones are refused."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.data.content import item_ids
from askwise.data.ids import Vocabulary
from askwise.data.roles import headed, key
from askwise.data.table import Table, plain_column
from askwise.data.values import as_numbers, parse
from askwise.errors import quoted
from askwise.numerics.arrays import Floats

_ADVICE = "Head the columns discrimination, then difficulty or intercept, and guessing if there is one."
_SLOPE = r"discrimination|discrim|slope|alpha|a|a1"
_DIFFICULTY = r"(?:difficulty|threshold|location|step|beta|b)(\d*)"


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
    def find(pattern: str) -> list[int]:
        """In the order of any number that ends the header."""
        found = {
            at: match for at, name in enumerate(table.names) if (match := re.fullmatch(pattern, key(name)))
        }
        order = sorted((int(match[1] or 0) if match.groups() else 0, at) for at, match in found.items())
        if len({number for number, _ in order}) < len(order) or (
            len(order) > 1 and order[-1][0] - order[0][0] >= len(order)
        ):
            raise table.error(
                f"has the columns {quoted(table.names[at] for at in found)}, which repeat or leave a gap."
            )
        return [at for _, at in order]

    named = {
        at: match[1]
        for at, name in enumerate(table.names)
        if (match := re.fullmatch(r"(?i)discrimination[_ ](.+)", name))
    }
    named = {at: name for at, name in named.items() if not re.fullmatch(r"(?i)(.+[_ ])?se", name)}
    named = named or {at: table.names[at][1:] for at in find(r"a(\d+)")}
    slopes = list(named) if len(named) > 1 else find(_SLOPE)
    difficulties, intercepts, letters = find(_DIFFICULTY), find(r"intercept(\d*)"), find(r"d(\d*)")
    guessing, upper = find(r"guessing|guess|g|c"), find(r"u|upper")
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
        raise table.error("has upper asymptotes other than 1, and askwise has no 4PL.", column=upper[0])
    flags = _texts(table, "flag")
    shared = {
        name: _one(table, name) for name in ("model", "levels", "correlations", "abilitymean", "abilitysd")
    }
    return Parameters(
        item_ids(table)[0],
        list(named.values()) if len(named) > 1 else [],
        _numbers(table, slopes) if slopes else None,
        _numbers(table, difficulties or intercepts),
        bool(intercepts),
        _numbers(table, guessing)[:, 0] if guessing else None,
        flags or [""] * len(table.rows),
        {name: text for name, text in shared.items() if text},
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
