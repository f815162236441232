"""The options that set up a test, for the commands that give or simulate one."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import askwise
from askwise.cli.options import Encoding, bundling

POLICIES = (
    "random, easiest, half, target:0.7, gentle, gentle:0.8, fisher, fisher:trace, kl, entropy, variance, "
    "precise, familiar, thompson, ordered, and for tracers progress, zpdes, mastery and gain."
)
Policy = Annotated[str | None, Option(metavar="NAME", help=f"{POLICIES}  [default: gentle, precise or gain]")]


def _design_options(
    questions: Annotated[
        int | None, Option(metavar="N", help="The length of the test, or its longest.")
    ] = None,
    precision: Annotated[float | None, Option(metavar="SE", help="Stop at this standard error.")] = None,
    pass_mark: Annotated[
        float | None, Option(metavar="X", help="Stop once clearly above or below this.")
    ] = None,
    level: Annotated[float, Option(metavar="P", help="Of the intervals, and so of that decision.")] = 0.95,
    items: Annotated[
        list[str] | None, Option(metavar="A,B", help="[default: all that are not flagged]")
    ] = None,
    content: Annotated[Path | None, Option(metavar="FILE", help="The items' topics and the like.")] = None,
    quota: Annotated[
        list[str] | None,
        Option(metavar="COLUMN:VALUE=N", help="Such as topic:algebra=3-5 or topic:*=1-. Repeat it."),
    ] = None,
    one_per: Annotated[str | None, Option(metavar="COLUMN", help="At most one item for each value.")] = None,
    enemies: Annotated[
        str | None, Option(metavar="COLUMN", help="Lists items never asked with this one.")
    ] = None,
    exposure: Annotated[
        float | None, Option(metavar="P", help="The most people who may see one item.")
    ] = None,
    among: Annotated[int, Option(metavar="N", help="Draw each question among the N best.")] = 1,
    encoding: Encoding = "utf-8",
) -> None:
    """The keywords of `askwise.Interview` and of `askwise.Rules`."""


designs_test = bundling(_design_options, "design", repeated={"quota"})


def keywords(design: dict[str, Any]) -> dict[str, Any]:
    """Those of `askwise.Interview`."""
    own = {name: design[name] for name in ("content", "one_per", "enemies", "exposure", "among", "encoding")}
    rules, items = (
        askwise.Rules(quotas=design["quota"], **own),
        design["items"] and design["items"].split(","),
    )
    stopping = {name: design[name] for name in ("questions", "precision", "pass_mark", "level")}
    return stopping | {"rules": rules, "items": items}


def design_files(model_file: Path, design: dict[str, Any]) -> list[Path]:
    return [model_file, *filter(None, [design["content"]])]
