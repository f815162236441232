"""The model file: a ZIP archive of `askwise.json` and NumPy arrays, with no pickle."""

import json
import os
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from askwise.data.ids import Vocabulary
from askwise.data.table import WORKBOOKS
from askwise.data.writing import check_not_table, replacing
from askwise.errors import InputError
from askwise.numerics.arrays import Floats, Ints

FORMAT = 2
_HEADER = "askwise.json"


class Contents(NamedTuple):
    facts: dict[str, Any]  # JSON values
    arrays: dict[str, Any]

    def array(self, name: str, shape: tuple[int, ...]) -> Floats:
        """Compiled code checks no bounds, so an array must be exactly as expected."""
        array = self.arrays[name]
        if array.shape != shape or array.dtype.kind != "f" or not np.isfinite(array).all():
            raise ValueError(name)
        return array

    def codes(self, name: str, size: int) -> Ints:
        """Whole numbers from 0 to size − 1."""
        array = self.arrays[name]
        if array.ndim != 1 or array.dtype.kind != "u" or array.max(initial=0) >= size:
            raise ValueError(name)
        return array.astype(np.int32)

    def ids(self, role: str) -> Vocabulary:
        if not (
            isinstance(names := self.facts["ids"][role], list)
            and all(isinstance(name, str) for name in names)
        ):
            raise ValueError(role)
        return Vocabulary(names)


def is_table(path: str | os.PathLike[str]) -> bool:
    """By its name, unless it holds a model."""
    named = Path(path).suffix.lower() in (".csv", ".tsv", ".txt", ".gz", ".parquet", ".pq", *WORKBOOKS)
    return named and (Path(path).suffix.lower() in WORKBOOKS or not zipfile.is_zipfile(path))


def write_model(path: str | os.PathLike[str], kind: str, contents: Contents) -> None:
    header = json.dumps({"format": FORMAT, "kind": kind, "facts": contents.facts}, allow_nan=False)
    check_not_table(Path(path))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(
            zipfile.ZipInfo(_HEADER), header
        )  # with no date: the same model gives the same bytes
        for name, array in contents.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)


def read_model[Loaded](
    path: str | os.PathLike[str], builders: Mapping[str, Callable[[Contents], Loaded]], wanted: str = ""
) -> Loaded:
    """Build what the file holds, with the builder for its kind. `wanted` names them if they are not all."""
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("a small file must not unpack into a huge one")
            header = json.loads(archive.read(_HEADER))
            if wanted and header["kind"] not in builders:
                raise InputError(f"{path}: is not {wanted}.")
            if header["format"] > FORMAT or header["kind"] not in builders:
                raise InputError(
                    f"{path}: was saved by a later release of askwise. Upgrade askwise to open it."
                )
            arrays = {}
            for name in set(archive.namelist()) - {_HEADER}:
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
        facts = _from_format_1(header["facts"]) if header["format"] == 1 else header["facts"]
        return builders[header["kind"]](Contents(facts, arrays))
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    except Exception as error:  # damage surfaces as a dozen different errors, from three libraries
        raise InputError(
            f"{path}: is not an askwise model, or is cut short or damaged. "
            "Copy it again, or make one with askwise fit."
        ) from error


def _from_format_1(facts: dict[str, Any]) -> dict[str, Any]:
    """It had only variational factorizations of people and items."""
    return facts | {
        "settings": {"rank": facts["rank"], "seed": facts["seed"]},
        "inference": "variational",
        "report": {"sweeps": facts["sweeps"]},
        "link": None,
        "encodings": {},
        "missing": [],
        "flags": {},
        "weight_unit": 1,
    }
