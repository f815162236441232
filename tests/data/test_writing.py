import csv
import os

import polars as pl
import pytest

import askwise
from askwise import InputError
from askwise.data.writing import check_output, replacing, write_table


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_and_no_draft(write, failure):
    path = write("earlier")
    with pytest.raises((KeyboardInterrupt, InputError)), replacing(path) as file:
        file.write(b"half")
        raise failure
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_a_link_and_a_private_mode_survive(write, tmp_path):
    (path := write("earlier")).chmod(0o600)
    (link := tmp_path / "link").symlink_to(path)
    with replacing(link) as file:
        file.write(b"later")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "later", 0o600)


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_table(pl.DataFrame({"a": [1]}), pipe)
    assert (os.read(reader, 99), pipe.is_fifo()) == (b"a\n1\n", True)
    os.close(reader)


def test_outputs_that_cannot_work_are_refused(write, tmp_path):
    for path, message in (
        (write("x"), "also an input"),
        (tmp_path, "is a folder"),
        (tmp_path / "a" / "b", "not exist"),
    ):
        with pytest.raises(InputError, match=message):
            check_output(path, [tmp_path / "answers.csv"])


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.tsv.gz", "out.parquet"])
def test_what_is_written_reads_back(tmp_path, name):
    people = ["=SUM(A1)", "@x", "-3", 'a,"b"\nc', "+1 555"]
    frame = pl.DataFrame({"person": people, "item": "q", "response": [1.5, -2, 3, 4, 5]})
    write_table(frame, tmp_path / name)
    assert askwise.read(tmp_path / name).to_frame().equals(frame)


def test_formulas_stay_text(tmp_path):
    write_table(pl.DataFrame({"=head": ["=1+1", "\t@x", "-2+3", "-2.5e3", "-", None]}), tmp_path / "out.csv")
    cells = ["".join(row) for row in csv.reader((tmp_path / "out.csv").read_text().splitlines())]
    assert cells == ["'=head", "'=1+1", "'\t@x", "'-2+3", "-2.5e3", "-", ""]
