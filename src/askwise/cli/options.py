"""Options that mean the same in every command."""

import functools
import inspect
import os
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

lazy from askwise.data.reading import read
lazy from askwise.data.responses import Responses
lazy from askwise.models.contract import Model

_MODELS = "fm, bias, rasch, 2pl, 3pl, graded, partial-credit, generalized-partial-credit, ktm, bkt or dkt."

Data = Annotated[Path, Argument(help="A CSV, TSV, gzip or Parquet file of answers.", show_default=False)]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Level = Annotated[float, Option(metavar="P", help="The probability that an interval is to hold.")]
ModelName = Annotated[str, Option("--model", metavar="NAME", help=_MODELS)]
ModelFile = Annotated[
    Path, Argument(metavar="MODEL", help="A file from askwise fit, or a table of items.", show_default=False)
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="OUT.csv", help="[default: standard output]")
]
Encoding = Annotated[str, Option(metavar="NAME", help="Of a text file, such as cp1252.")]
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
    weight: Annotated[str | None, Option(metavar="COLUMN", help="How much each row counts.")] = None,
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
    encoding: Encoding = "utf-8",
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
        bool | None, Option("--implicit", help="Also learn from what each person answered at all.")
    ] = None,
    sweeps: Annotated[int | None, Option(metavar="N", help="Passes over the data, or draws of mcmc.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="For sgvb and online.")] = None,
    samples: Annotated[int | None, Option(metavar="S", help="For sgvb: draws in each step.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X", help="For sgvb and sgd.")] = None,
    l2: Annotated[float | None, Option(metavar="X", help="For sgd: the penalty in each row.")] = None,
    iterate: Annotated[Literal["mean", "last"] | None, Option(help="For sgvb: which to keep.")] = None,
    dimensions: Annotated[int | None, Option(metavar="N", help="For 2pl: how many abilities.")] = None,
    q_matrix: Annotated[
        Path | None, Option(metavar="FILE", help="For 2pl and tracers: each item's skills.")
    ] = None,
    anchors: Annotated[
        Path | None,
        Option(metavar="BANK", help="Calibrated items, which keep their values and set the scale."),
    ] = None,
    priors: Annotated[
        bool | None,
        Option("--priors/--no-priors", help="The weak ones of item response models.", show_default=False),
    ] = None,
    guessing_prior: Annotated[
        str | None, Option(metavar="MEAN,SD", help="For 3pl: of the logit, or none.  [default: -1.5,0.5]")
    ] = None,
    prerequisites: Annotated[
        Path | None, Option(metavar="FILE", help="For tracers: what each skill needs.")
    ] = None,
    forgetting: Annotated[bool | None, Option(help="For bkt. On by default.", show_default=False)] = None,
    per_item: Annotated[
        bool | None, Option(help="For bkt: guess and slip. On by default.", show_default=False)
    ] = None,
    units: Annotated[int | None, Option(metavar="N", help="For dkt.  [default: 64]")] = None,
) -> None:
    """The keywords of the models."""


def bundling(options: Command, bundle: str, repeated: Container[str] = ()) -> Callable[[Command], Command]:
    """A decorator that adds those options to a command, and passes them to it together as `bundle`."""
    shared = inspect.signature(options).parameters

    def decorate(command: Command) -> Command:
        own = [
            parameter for name, parameter in inspect.signature(command).parameters.items() if name != bundle
        ]

        @functools.wraps(command)
        def run(**given: Any) -> None:
            values = {name: given.pop(name) for name in shared}
            # A list may be repeated, or joined by commas, unless it can only be `repeated`.
            lists = {name: value for name, value in values.items() if isinstance(value, list)}
            joined = {name: ",".join(value) or None for name, value in lists.items() if name not in repeated}
            command(**{bundle: values | joined}, **given)

        run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
        return run

    return decorate


reads_table = bundling(_table_options, "layout")
fits_model = bundling(_model_options, "settings")


def input_files(data: Path, *bundles: dict[str, Any]) -> list[Path]:
    """A model of anchors may be replaced by the larger one that it leads to."""
    named = {name: value for bundle in bundles for name, value in bundle.items() if isinstance(value, Path)}
    return [data, *(path for name, path in named.items() if name != "anchors" or path.suffix != ".askwise")]


def read_for(models: Iterable[Model], data: Path, layout: dict[str, Any]) -> Responses:
    """Responses are levels if a model takes them so, unless the flags say otherwise."""
    levels = any(model.takes_levels for model in models) and layout["positive_from"] is None
    task: dict[str, Any] = {"task": "ordinal"} if levels and not layout["task"] else {}
    return read(data, **layout | task)
