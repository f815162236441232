import logging
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from askwise.cli.options import Data, Json, Level, Threads, reads_table
from askwise.cli.output import print_json
from askwise.errors import InputError, counted


@reads_table
def predict(
    layout: dict[str, Any],
    model_file: Annotated[
        Path, Argument(metavar="MODEL", help="A file from askwise fit.", show_default=False)
    ],
    data: Data,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT.csv", help="[default: standard output]")
    ] = None,
    level: Level = 0.9,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Add a prediction and its interval to each row of a table."""
    from askwise.data.reading import listed, read, read_pairs
    from askwise.data.table import load_table
    from askwise.data.writing import beside, check_output, write_csv, write_table
    from askwise.models.catalogue import load

    if output:
        check_output(output, [model_file, data])
    elif json:
        raise InputError("--json prints a summary, so the rows need a file. Add -o OUT.csv.")
    model = load(model_file)
    model.threads = threads
    if layout["wide"]:
        rows = read(data, blanks=True, **layout)
        if "person" not in rows.roles:
            logging.getLogger(__name__).warning(
                "With no id column, each row is the person of that row in training."
            )
        given = rows.to_frame()
    else:
        table = load_table(data, listed(layout["columns"]), layout["encoding"])
        named = {role: layout[role] for role in ("person", "item") if layout[role] is not None}
        rows, given = read_pairs(table, named, model.roles), table.to_frame()
    result = beside(given, model.predict(rows, level))
    if not output:
        write_csv(result, sys.stdout.buffer)
        return
    write_table(result, output)
    if json:
        print_json({"rows": len(result), "level": level, "output": str(output)})
    else:
        print(f"Wrote {counted(len(result), 'prediction')} with {100 * level:g}% intervals to {output}.")
