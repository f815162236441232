"""A file that gathers the logs of interviews."""

from pathlib import Path
from typing import Any

import polars as pl

from askwise.data.ids import Ids
from askwise.data.table import load_table
from askwise.data.writing import write_table
from askwise.errors import InputError, quoted

LOG: dict[str, Any] = {
    "person": pl.String,
    "item": pl.String,
    "response": pl.Float64,
    "step": pl.Int64,
    "probability": pl.Float64,
}


class Logbook:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> pl.DataFrame:
        if not self._path.exists():
            return pl.DataFrame(schema=LOG)
        rows = load_table(self._path).to_frame()
        try:
            if rows.columns == list(LOG):
                return rows.with_columns(
                    Ids.of(rows[role]).to_series().alias(role) for role in ("person", "item")
                ).cast(LOG)  # type: ignore[arg-type]
        except pl.exceptions.PolarsError:
            pass
        raise InputError(f"{self._path}: is not a log, with the columns {quoted(LOG)}. Name another file.")

    def add(self, log: pl.DataFrame) -> None:
        """Unless these very rows are there already."""
        earlier = self.read()
        if len(log.join(earlier, list(LOG), "anti", nulls_equal=True)):
            write_table(pl.concat([earlier, log]), self._path)
