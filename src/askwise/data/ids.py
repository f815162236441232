"""Ids, which are text whatever type they came in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
import polars as pl

from askwise.errors import quoted
from askwise.numerics.arrays import Ints
from askwise.numerics.sparse import renumber

FORMULA = r"[=+\-@]"  # a spreadsheet runs a cell that starts so
_LOOKALIKES = {"\u00a0": " ", "\u202f": " "} | {chr(0xFF10 + digit): str(digit) for digit in range(10)}


@dataclass(frozen=True)
class Vocabulary:
    """Distinct ids, numbered from 0."""

    names: list[str]

    @classmethod
    def numbered(cls, count: int, prefix: str = "") -> Vocabulary:
        return cls([f"{prefix}{k + 1}" for k in range(count)])

    @classmethod
    def of(cls, ids: object) -> Vocabulary:
        """From one id, or from several of any type."""
        several = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        return Ids.of(pl.Series([as_id(id) for id in several], dtype=pl.String)).vocabulary

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def examples(self) -> str:
        return quoted(self.names[:3])

    def find(self, ids: Iterable[object]) -> Ints:
        """The number of each id, or −1 for one that is not here."""
        codes, texts = self._codes, [id if isinstance(id, str) else as_id(id) or "" for id in ids]
        found = np.array(numbers := [codes.get(text, -1) for text in texts], np.int32)
        if codes and -1 in numbers:
            lost = np.flatnonzero(found < 0)
            for at, text in zip(
                lost, _tidy(pl.Series([texts[at] for at in lost])).fill_null(""), strict=True
            ):
                # A frame's float 7.0 is the id 7, and stays so once that frame is saved as text.
                other = text[:-2] if text.endswith(".0") else f"{text}.0"
                found[at] = codes.get(text, codes.get(other, -1) if text.removesuffix(".0").isdigit() else -1)
        return found


class Ids(NamedTuple):
    """A column of ids."""

    codes: Ints  # int32; −1 for an empty cell
    vocabulary: Vocabulary

    @classmethod
    def of(cls, column: pl.Series) -> Ids:
        """Number the ids in order of appearance, so that their type cannot change a result."""
        codes, distinct = factorize(column)
        if distinct.dtype.is_float():
            whole = (distinct == distinct.floor()) & (distinct.abs() < 2.0**63)
            distinct = (
                distinct.cast(pl.Int64, strict=False)
                .cast(str)
                .zip_with(whole, distinct.fill_nan(None).cast(str))
            )
        merged, names = factorize(_tidy(distinct.cast(str)))
        if len(names) < len(distinct):
            codes = np.append(merged, np.int32(-1))[codes]
        return cls(codes, Vocabulary(names.to_list()))

    def take(self, rows: Ints) -> Ids:
        """Some rows, with the ids that they do not use left out."""
        codes, used = renumber(self.codes[rows], len(self.vocabulary))
        return Ids(codes, Vocabulary([self.vocabulary.names[code] for code in used.tolist()]))

    def to_series(self) -> pl.Series:
        return pl.Series(self.vocabulary.names, dtype=pl.String).gather(self.codes)


def factorize(column: pl.Series) -> tuple[Ints, pl.Series]:
    """Each value's place among the distinct values, or −1 for null; and those values."""
    if column.dtype.is_integer() and len(column) and not column.has_nulls():
        low, high = cast(int, column.min()), cast(int, column.max())
        if low >= 0 and high < min(8 * len(column), 2**31):  # a table is faster than a hash
            numbers, used = renumber(column.to_numpy(), high + 1)
            return numbers, pl.Series(used)
    if not (column.dtype.is_integer() or column.dtype.is_float()):
        column = column.cast(pl.String)
    distinct = column.unique(maintain_order=True).drop_nulls()
    if column.dtype == pl.String:
        codes = column.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(-1)
    else:
        places = np.arange(len(distinct), dtype=np.int32)
        codes = column.replace_strict(distinct, places, default=-1, return_dtype=pl.Int32)
    return codes.to_numpy(writable=True), distinct


def as_id(value: object) -> str | None:
    """One value as text: 7, 7.0 and "7" agree."""
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    return None if value is None else str(value)


def _tidy(names: pl.Series) -> pl.Series:
    """Drop what a reader cannot see, and the apostrophe that keeps a spreadsheet from running an id."""
    unquoted = names.str.replace(r'^ +"(.*)"$', "$1")  # a space after the separator leaves the quotes on
    plain = unquoted.str.strip_chars().str.normalize("NFC").str.replace_many(_LOOKALIKES)
    return plain.str.replace(f"^'({FORMULA})", "$1").replace("", None)
