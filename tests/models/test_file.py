import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import askwise
from askwise import InputError

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def saved(exam_model, tmp_path):
    exam_model.save(tmp_path / "exam.askwise")
    return tmp_path / "exam.askwise"


def replace_member(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, change(content) if member == name else content)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.askwise")), ids=lambda path: path.stem)
def test_files_of_every_released_format_predict_as_they_did(path):
    recorded = pl.read_csv(path.with_suffix(".csv"))
    predicted = askwise.load(path).predict(recorded)
    np.testing.assert_allclose(predicted, recorded.select(predicted.columns).cast(float), atol=1e-5)


def test_a_truncated_flipped_or_foreign_file_is_refused(saved):
    whole = saved.read_bytes()
    np.savez(foreign := io.BytesIO(), weights=np.ones(3))
    flipped = whole[:50_000] + bytes([whole[50_000] ^ 1]) + whole[50_001:]
    for content in (
        b"",
        whole[:100],
        whole[:-1],
        flipped,
        b"user,item\n",
        pickle.dumps({}),
        foreign.getvalue(),
    ):
        saved.write_bytes(content)
        with pytest.raises(InputError, match=r"exam\.askwise: is not an askwise model.*askwise fit"):
            askwise.load(saved)


@pytest.mark.parametrize(
    "array", [np.ones((2, 17), "f"), np.full((30, 17), np.nan, "f"), np.ones((30, 17), int)]
)
def test_arrays_are_checked(saved, array):
    replace_member(saved, "item_first.npy", lambda _: npy(array))
    with pytest.raises(InputError, match="damaged"):
        askwise.load(saved)


def test_a_pickle_inside_is_never_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    replace_member(saved, "item_first.npy", lambda _: npy(np.array([Trap()])))
    with pytest.raises(InputError, match="damaged"):
        askwise.load(saved)
    assert not (tmp_path / "sprung").exists()


def test_a_later_format_asks_for_an_upgrade(saved):
    replace_member(saved, "askwise.json", lambda header: json.dumps(json.loads(header) | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade askwise"):
        askwise.load(saved)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent: cannot be read"):
        askwise.load(tmp_path / "absent")
