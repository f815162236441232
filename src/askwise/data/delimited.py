"""CSV and TSV files. Every cell is read as text, since a guessed type would merge the ids 1.10 and 1.1."""

import codecs
import gzip
import io
import logging
import re
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from askwise.errors import InputError, counted
from askwise.numerics.arrays import Bools, Ints

MOST_CHARACTERS = 1_000_000_000
MOST_COLUMNS = 100_000
_SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas also occur inside numbers
_SAMPLE = 200  # rows that show the layout


class _Layout(NamedTuple):
    separator: str
    skipped: int  # rows above the table
    width: int  # of its widest row


def read_delimited(path: Path, encoding: str, has_header: bool) -> tuple[list[str], pl.DataFrame, Ints]:
    """The header, the cells of every row that is not blank, and those rows' numbers."""
    text = _text(path, encoding)
    layout = _layout(path, text, has_header)
    try:
        cells = pl.read_csv(
            text,
            has_header=False,
            separator=layout.separator,
            skip_rows=layout.skipped,
            schema={
                str(k): pl.String for k in range(layout.width + 1)
            },  # one spare, for a trailing separator
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        raise _malformed(path, text, layout) from None

    if (
        layout.separator == "\t" and b'"' in text
    ):  # where quotes are often plain text, two can enclose whole rows
        swallowing = cells.select(pl.any_horizontal(pl.all().str.contains(r"\n.*\t"))).to_series().arg_true()
        if len(swallowing):
            raise _bad_quote(path, layout.skipped + swallowing[0] + 1)
    names = [(name or "").strip() for name in cells.row(0)]
    width = max(k for k, name in enumerate(names) if name) + 1
    if len(overflowing := np.flatnonzero(~_blank(cells[:, width:]))):
        raise _too_long(path, layout.skipped + overflowing[0] + 1, width)
    if layout.skipped:
        logging.getLogger(__name__).info(f"{path}: skipped {counted(layout.skipped, 'row')} above the table.")
    cells = cells[int(has_header) :, :width]
    kept, first = ~_blank(cells), layout.skipped + 1 + has_header
    rows = np.arange(first, first + len(kept), dtype=np.int32)
    return (names[:width], cells, rows) if kept.all() else (names[:width], cells.filter(kept), rows[kept])


def _text(path: Path, encoding: str) -> bytes:
    """The file in UTF-8, with no byte-order mark and one kind of line end."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding) as file:
            text = file.read(MOST_CHARACTERS + 1)
    except UnicodeError:
        raise InputError(
            f"{path}: is not {encoding} text. Save it as CSV in UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{path}: is not a whole gzip file. Compress or copy it again.") from None
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"{path}: has over {MOST_CHARACTERS:,} characters. Convert it to Parquet.")
    return text.encode().removeprefix(codecs.BOM_UTF8)


def _layout(path: Path, text: bytes, has_header: bool) -> _Layout:
    sample = b"".join(islice(io.BytesIO(text), _SAMPLE)).decode()
    lines = re.sub(r'"[^"]*"', lambda cell: "x" * bool(cell[0].strip('" ')), sample).split("\n")

    def agreement(separator: str) -> tuple[int, int]:
        """How many rows share the usual number of cells, and that number."""
        widths = Counter(line.count(separator) + 1 for line in lines)
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))

    separator = max(_SEPARATORS, key=lambda separator: agreement(separator)[0])
    rows = [line.split(separator) for line in lines]
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{path}: is empty. It needs a header, and rows below it.")
    if (width := max(map(len, rows))) > MOST_COLUMNS:
        raise InputError(f"{path}: has over {MOST_COLUMNS:,} columns. Save it with one row per answer.")
    # A title fills few cells, and a header nearly all. Its first may be empty, above row labels.
    filled = [any(map(str.strip, row)) + sum(bool(cell.strip()) for cell in row[1:]) for row in rows]
    enough = 0.75 * min(max(filled), agreement(separator)[1]) if has_header else 1
    return _Layout(separator, next(k for k, count in enumerate(filled) if count >= enough), width)


def _blank(cells: pl.DataFrame) -> Bools:
    rows = np.arange(cells.height, dtype=np.int32)
    for column in cells:  # the first column settles nearly every row
        if column.null_count() == cells.height:
            continue
        values = column if len(rows) == cells.height else column.gather(rows)
        rows = rows[~values.str.contains(r"\S").fill_null(False).to_numpy()]
        if not len(rows):
            break
    blank = np.zeros(cells.height, bool)
    blank[rows] = True
    return blank


def _malformed(path: Path, text: bytes, layout: _Layout) -> InputError:
    """Polars does not say where it stopped."""
    separator, row, opened = layout.separator.encode(), 1, b""
    for line in io.BytesIO(text):
        parts = (opened + line).split(b'"')
        outside = [part.strip(b"\n") for part in parts[::2]]
        if any(part and not part.endswith(separator) for part in outside[: len(parts) // 2]):
            break
        if any(part and not part.startswith(separator) for part in outside[1:]):
            break
        if opened := b'"' * (len(parts) % 2 == 0):
            continue
        if b"".join(outside).count(separator) > layout.width:
            return _too_long(path, row, layout.width)
        row += 1
    return _bad_quote(path, row)


def _bad_quote(path: Path, row: int) -> InputError:
    return InputError(
        f'{path}, row {row}: a quote is out of place. Put the cell in quotes, and double each ".'
    )


def _too_long(path: Path, row: int, width: int) -> InputError:
    return InputError(
        f"{path}, row {row}: has more cells than the {width} that head the table. "
        "Name every column, and put quotes around any cell that holds the separator."
    )
