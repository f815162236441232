"""The layouts of tutors' logs, as tables with the usual headers."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askwise.data.lines import Lines, read_blocks, read_lines
from askwise.data.roles import headed
from askwise.data.table import Table, is_parquet, load_table
from askwise.errors import InputError, quoted

_log = logging.getLogger(__name__)
_SEQUENCE = r"[01](\s*,\s*[01])*\s*,?"


def load_answers(source: Any, columns: Sequence[str] | None = None, encoding: str = "utf-8") -> Table:
    """As `load_table`. It also knows three-line sequences and DataShop's step exports by their form."""
    if isinstance(source, str | os.PathLike) and not columns and _has_three_lines(Path(source), encoding):
        return _sequences(Path(source), encoding)
    table = load_table(source, columns, encoding)
    is_export = all(headed(table, {name}) for name in ("anonstudentid", "problemname", "stepname"))
    return _steps(table) if is_export and not headed(table, {"item"}) else table


def _has_three_lines(path: Path, encoding: str) -> bool:
    if path.is_file() and not is_parquet(path):
        with suppress(InputError, LookupError):  # the usual reader has the better message
            first = _with_commas(next(read_blocks(path, encoding, size=1 << 16))).text[:3].to_list()
            return len(first) == 3 and first[0].isdigit() and bool(re.fullmatch(_SEQUENCE, first[2]))
    return False


def _with_commas(lines: Lines) -> Lines:
    """A spreadsheet saves them with its own separator and quotes, and pads the short ones."""
    text = lines.text.str.replace_all("[;\t]", ",").str.replace_all('"', "")
    return lines.holding(text.str.strip_chars_end(", ")).filled()


def _sequences(path: Path, encoding: str) -> Table:
    """For each person: the number of attempts, their skills or items, and their responses."""
    lines = _with_commas(read_lines(path, encoding))
    if extra := len(lines) % 3:
        lines[-extra:].require(np.zeros(extra, bool), "begins a person who lacks some of their three lines.")
    counts = lines[0::3].whole("a number of attempts")
    (items, sizes), (responses, others) = lines[1::3].split(","), lines[2::3].split(",")
    for own, found in (lines[1::3], sizes), (lines[2::3], others):
        own.require(found == counts, "does not have as many values as the count above it says.")
    _log.info(f"{path}: has three lines for each person, who is numbered from 1. Each item is a skill.")
    ids = items.text.str.strip_chars()
    cells = [
        pl.Series(np.repeat(np.arange(len(counts)) + 1, counts)),
        ids,
        ids,
        responses.text.str.strip_chars(),
    ]
    return Table(str(path), ["person", "item", "skill", "correct"], cells.__getitem__, responses.numbers)


def _steps(table: Table) -> Table:
    """With more columns: the problem's step as the item, the first attempt, its time and its skills."""

    def column(*keys: str) -> pl.Series | None:
        return next(
            (table.column(found[0]).cast(str) for key in keys if (found := headed(table, {key}))), None
        )

    parts = pl.DataFrame({key: column(key) for key in ("problemname", "stepname")}).fill_null("")
    added = {"item": parts.select(pl.concat_str(pl.all(), separator=": ")).to_series()}
    if (first := column("correctfirstattempt", "firstattempt")) is not None:
        added["correct"] = first.str.to_lowercase().replace("hint", "incorrect")
    if (time := column("firsttransactiontime")) is not None:
        added["timestamp"] = time
    models = [at for at, name in enumerate(table.names) if re.match(r"(?i)kc ?\(", name)]
    if chosen := models if len(models) == 1 else headed(table, {"kcdefault"}):
        added["skill"] = table.column(chosen[0])
    elif models:
        _log.warning(
            f"{table.origin}: has the skills {quoted(table.names[at] for at in models)}. Choose with --skill."
        )
    _log.info(
        f"{table.origin}: is a DataShop export. An item is a problem's step, and a hint counts as wrong."
    )
    size, cells = len(table.names), list(added.values())
    return Table(
        table.origin,
        [*table.names, *added],
        lambda at: table.column(at) if at < size else cells[at - size],
        table.rows,
    )
