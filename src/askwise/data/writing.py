"""Writing results, so that a failure loses nothing and a spreadsheet runs nothing."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl

from askwise.data.ids import FORMULA
from askwise.data.table import WORKBOOKS, free_name, is_parquet
from askwise.errors import InputError

_NUMBER = r"^[+-]?([\d.,]+([eE][+-]?\d+)?)?$"


def check_output(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse before the work what would fail, or destroy an input, after it."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it, or write elsewhere.")
    if path.is_file() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: is also an input, and would be lost. Write to another file.")


def check_not_table(path: Path) -> None:
    """For a model or a report, whose name could be a slip for that of an input."""
    if path.is_file() and path.suffix.lower() in (".csv", ".tsv", ".parquet", *WORKBOOKS):
        raise InputError(f"{path}: is a table, and would be lost. Write to another file.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole, or not at all."""
    check_output(path := Path(path))
    target = path.resolve()
    draft = target.with_name(f".askwise-{secrets.token_hex(8)}.tmp")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must stay one
            with path.open("wb") as file:
                yield file
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}. Write elsewhere.") from None


def beside(given: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """The input's columns, renamed where a result has their name, and then the results."""
    taken = {*given.columns, *results.columns}
    renamed = {name: free_name(f"{name}_input", taken) for name in results.columns if name in given.columns}
    return given.rename(renamed).hstack(results)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """As Parquet, TSV or CSV, and with gzip, by the file's name."""
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path}: askwise writes no workbooks. Write a .csv file, which spreadsheets open.")
    with replacing(path) as file:
        if is_parquet(path):
            frame.write_parquet(file)
        elif suffixes[-1:] == [".gz"]:
            with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                write_csv(frame, cast(IO[bytes], packed), "\t" if ".tsv" in suffixes else ",")
        else:
            write_csv(frame, file, "\t" if ".tsv" in suffixes else ",")


def write_csv(frame: pl.DataFrame, file: IO[bytes], separator: str = ",") -> None:
    if unfit := [
        name for name, kind in frame.schema.items() if kind.is_nested() or kind in (pl.Binary, pl.Duration)
    ]:
        raise InputError(f"The column {unfit[0]!r} cannot be written as CSV. Write to a .parquet file.")
    text = [name for name, kind in frame.schema.items() if kind in (pl.String, pl.Categorical, pl.Enum)]
    frame = frame.with_columns(_inert(frame.get_column(name).cast(pl.String)) for name in text)
    header = _inert(pl.Series(frame.columns)).to_frame().transpose()
    for part in header, *frame.iter_slices(200_000):  # Polars' own writes hide why a write failed
        file.write(part.write_csv(include_header=False, separator=separator).encode())


def _inert(cells: pl.Series) -> pl.Series:
    """An apostrophe before each cell that a spreadsheet would take for a formula."""
    risky = cells.str.contains(rf"^\s*{FORMULA}")
    if not risky.any():
        return cells
    return cells.zip_with(~risky | cells.str.strip_chars().str.contains(_NUMBER), "'" + cells)
