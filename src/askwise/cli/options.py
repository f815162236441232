"""Options that mean the same in every command."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Data = Annotated[Path, Argument(help="A CSV, TSV, gzip or Parquet file of answers.", show_default=False)]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Level = Annotated[float, Option(metavar="P", help="The probability that an interval is to hold.")]
ModelName = Annotated[str, Option("--model", metavar="NAME", help="fm, or bias for no factors.")]
Rank = Annotated[int | None, Option(metavar="N", help="The most factors to use.  [default: 15]")]


def _limit_threads(threads: int | None) -> int | None:
    if threads:  # Polars reads this once, when it is first imported
        os.environ["POLARS_MAX_THREADS"] = str(threads)
    return threads


Threads = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", callback=_limit_threads, help="[default: every core]")
]


def _column(role: str) -> Any:
    return Option(metavar="COLUMN", help=f"The column of the {role}, if its header is unusual.")


def _table_options(
    wide: Annotated[bool, Option("--wide", help="One row per person, one column per item.")] = False,
    person: Annotated[str | None, _column("person")] = None,
    item: Annotated[str | None, _column("item")] = None,
    response: Annotated[str | None, _column("response")] = None,
    time: Annotated[str | None, _column("time")] = None,
    skill: Annotated[str | None, _column("skill")] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B,C", help="Name every column of a file with no header.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="A,B", help="Columns of a wide table that are not items.")
    ] = None,
    task: Annotated[
        Literal["binary", "numeric"] | None, Option(help="By default the responses decide.")
    ] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="A,B", help="Values that mean no answer, such as 9.")
    ] = None,
    positive_from: Annotated[
        float | None, Option(metavar="X", help="Make responses binary: 1 from X up.")
    ] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Of a text file, such as cp1252.")] = "utf-8",
) -> None:
    """The keywords of `askwise.read`."""


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that describe a table, and pass them to the command together as `layout`."""
    shared = inspect.signature(_table_options).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "layout"]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        layout = {name: given.pop(name) for name in shared}
        for name in "ignore", "missing":  # may be repeated, or joined by commas
            layout[name] = ",".join(layout[name]) if layout[name] else None
        command(layout, **given)

    run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run
