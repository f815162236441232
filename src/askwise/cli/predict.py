import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy import polars as pl

from askwise.cli.options import Data, Json, Level, ModelFile, Output, Threads, input_files, reads_table
from askwise.cli.output import check_destination, deliver
from askwise.errors import counted
lazy from askwise.data.reading import listed, read, read_attributes, read_like, read_pairs
lazy from askwise.data.responses import Responses
lazy from askwise.data.tutors import load_answers
lazy from askwise.data.writing import beside
lazy from askwise.models.catalogue import load
lazy from askwise.models.contract import Model


@reads_table
def predict(
    layout: dict[str, Any],
    model_file: ModelFile,
    data: Data,
    output: Output = None,
    level: Level = 0.9,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Add a prediction and its interval to each row of a table."""
    check_destination(output, [model_file, *input_files(data, layout)], json)
    model = load(model_file, layout["encoding"])
    model.threads = threads
    if model.traces:  # its predictions depend on the earlier responses
        table = load_answers(data, listed(layout["columns"]), layout["encoding"])
        rows = read_like(table, layout | {"blanks": True}, model.roles, model.context, model.coding)
        given = rows.to_frame() if layout["wide"] else table.to_frame()
    else:
        rows, given = _pairs(model, data, layout)
    result = beside(given, model.predict(rows, level))
    deliver(result, output, counted(len(result), "prediction"), json, level)


def _pairs(model: Model, data: Path, layout: dict[str, Any]) -> tuple[Responses, pl.DataFrame]:
    """The rows with no need of their responses, and the table to write back."""
    files = {role: layout.pop(f"{role}_features") for role in ("person", "item")}
    del layout["kinds"]  # the model knows them
    if layout["wide"]:
        rows = read(data, blanks=True, **layout)
        if "person" not in rows.roles:
            logging.getLogger(__name__).warning(
                "With no id column, each row is the person of that row in training."
            )
        given = rows.to_frame()
    else:
        table = load_answers(data, listed(layout["columns"]), layout["encoding"])
        named = {role: layout[role] for role in ("person", "item") if layout[role] is not None}
        rows, given = read_pairs(table, named, model.roles, model.context), table.to_frame()
    attributes = {role: read_attributes(file, layout["encoding"]) for role, file in files.items() if file}
    return replace(rows, attributes=attributes), given
