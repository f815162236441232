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
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file from askwise fit.", show_default=False)]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="OUT.csv", help="[default: standard output]")
]
Command = Callable[..., None]


def _limit_threads(threads: int | None) -> int | None:
    if threads:  # Polars reads this once, when it is first imported
        os.environ["POLARS_MAX_THREADS"] = str(threads)
    return threads


Threads = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", callback=_limit_threads, help="[default: every core]")
]


def _column(role: str) -> Any:
    return Option(metavar="COLUMN", help=f"The column of the {role}, if its header is unusual.")


def _features(role: str) -> Any:
    return Option(metavar="FILE", help=f"Attributes of each {role}, whose id is in the first column.")


def _table_options(
    wide: Annotated[bool, Option("--wide", help="One row per person, one column per item.")] = False,
    person: Annotated[str | None, _column("person")] = None,
    item: Annotated[str | None, _column("item")] = None,
    response: Annotated[str | None, _column("response")] = None,
    time: Annotated[str | None, _column("time")] = None,
    skill: Annotated[str | None, _column("skill")] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="How many times each row counts.")] = None,
    context: Annotated[
        list[str] | None, Option(metavar="A,B", help="Columns that describe each answer, such as a date.")
    ] = None,
    person_features: Annotated[Path | None, _features("person")] = None,
    item_features: Annotated[Path | None, _features("item")] = None,
    kinds: Annotated[
        list[str] | None, Option(metavar="A:KIND", help="Read a column as a category, number, date or set.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B,C", help="Name every column of a file with no header.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="A,B", help="Columns of a wide table that are not items.")
    ] = None,
    task: Annotated[
        Literal["binary", "numeric", "ordinal"] | None, Option(help="By default the responses decide.")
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


def _model_options(
    rank: Annotated[int | None, Option(metavar="N", help="The most factors to use.  [default: 15]")] = None,
    inference: Annotated[
        str | None,
        Option(metavar="NAME", help="variational (the default), sgvb, mcmc, mean-field, online or sgd."),
    ] = None,
    link: Annotated[Literal["logit", "probit"] | None, Option(help="For right/wrong answers.")] = None,
    implicit: Annotated[
        bool, Option("--implicit", help="Also learn from what each person answered at all.")
    ] = False,
    sweeps: Annotated[int | None, Option(metavar="N", help="Passes over the data, or draws of mcmc.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="For sgvb and online.")] = None,
    samples: Annotated[int | None, Option(metavar="S", help="For sgvb: draws in each step.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X", help="For sgvb and sgd.")] = None,
    l2: Annotated[float | None, Option(metavar="X", help="For sgd: the penalty in each row.")] = None,
    iterate: Annotated[Literal["mean", "last"] | None, Option(help="For sgvb: which to keep.")] = None,
) -> None:
    """The keywords of `askwise.Factorization`."""


def _bundling(options: Command, bundle: str) -> Callable[[Command], Command]:
    """A decorator that adds those options to a command, and passes them to it together as `bundle`."""
    shared = inspect.signature(options).parameters

    def decorate(command: Command) -> Command:
        own = [
            parameter for name, parameter in inspect.signature(command).parameters.items() if name != bundle
        ]

        @functools.wraps(command)
        def run(**given: Any) -> None:
            values = {name: given.pop(name) for name in shared}
            # A list may be repeated, or joined by commas.
            joined = {
                name: ",".join(value) or None for name, value in values.items() if isinstance(value, list)
            }
            command(**{bundle: values | joined}, **given)

        run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
        return run

    return decorate


reads_table = _bundling(_table_options, "layout")
fits_model = _bundling(_model_options, "settings")


def input_files(data: Path, layout: dict[str, Any]) -> list[Path]:
    return [data, *filter(None, (layout["person_features"], layout["item_features"]))]
