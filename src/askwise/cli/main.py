"""The `askwise` program."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

import askwise
from askwise.cli.ask import ask
from askwise.cli.compare import compare
from askwise.cli.demo import demo
from askwise.cli.evaluate import evaluate
from askwise.cli.fit import fit
from askwise.cli.items import items
from askwise.cli.libfm import AS_GIVEN, libfm
from askwise.cli.output import Notes
from askwise.cli.predict import predict
from askwise.cli.questionnaire import questionnaire
from askwise.cli.recommend import recommend
from askwise.cli.score import score
from askwise.cli.simulate import simulate
from askwise.errors import InputError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in demo, fit, predict, score, items, recommend, evaluate, compare, simulate, ask, questionnaire:
    app.command()(command)
app.command(context_settings=AS_GIVEN)(libfm)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"askwise {askwise.__version__}")
        raise typer.Exit


@app.callback()
def _askwise(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Learn what people know or like from past answers, and choose the next question."""


def run(arguments: list[str] | None = None) -> None:
    """One command, with notes on standard error, and one message and status 2 for bad input."""
    log, notes = logging.getLogger("askwise"), Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        app(arguments, prog_name="askwise")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(notes)
        log.setLevel(logging.NOTSET)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # askwise runs its own threads
    # Numba's import makes a great many objects. Collecting among them would add half to a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # some consoles have no ±
    run()
