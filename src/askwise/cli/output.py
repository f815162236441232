"""Results on standard output; notes and progress on standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import polars as pl
lazy from rich.console import Console
lazy from rich.progress import Progress

from askwise.errors import InputError
lazy from askwise.data.writing import check_output, write_csv, write_table
lazy from askwise.report.figures import image_format


class Notes(logging.Handler):
    """Prints each note once, however many folds or models give it."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self._seen:
            self._seen.add(note)
            print(note, file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Shown on a terminal only, and gone once the work is."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=max(done, bar.tasks[0].completed))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def check_destination(output: Path | None, inputs: Sequence[Path], as_json: bool) -> None:
    """Before the work that `deliver` ends."""
    if output:
        check_output(output, inputs)
    elif as_json:
        raise InputError("--json prints a summary, so the rows need a file. Add -o OUT.csv.")


def check_plot(path: Path | None, others: Sequence[Path]) -> None:
    if path:
        image_format(path)
        check_output(path, others)


def deliver(
    rows: pl.DataFrame, output: Path | None, what: str, as_json: bool, level: float | None = None
) -> None:
    """To standard output or else to a file. Rows with intervals have a `level`."""
    if not output:
        write_csv(rows, sys.stdout.buffer)
        return
    write_table(rows, output)
    if as_json:
        print_json({"rows": len(rows), **({"level": level} if level else {}), "output": str(output)})
    elif not level:
        print(f"Wrote {what} to {output}.")
    else:
        intervals = "no" if rows["lower"].has_nulls() else f"{100 * level:g}%"
        print(f"Wrote {what} with {intervals} intervals to {output}.")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header. Nothing is cut to fit a narrow terminal or a pipe."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True), sep="   ")
