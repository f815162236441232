"""The cache of compiled code, on a copy of the package in a fresh process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import askwise

PROGRAM = """
import numpy as np
from askwise.numerics.arrays import as_table
from askwise.numerics.sparse import dense_product
print(dense_product(np.full((1, 2), 3.0), as_table(np.ones((2, 1))))[0, 0])
"""


@pytest.fixture
def package(tmp_path):
    source = Path(askwise.__file__).parent
    return shutil.copytree(source, tmp_path / "askwise", ignore=shutil.ignore_patterns("__pycache__"))


def run(package, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(
        command, cwd=package.parent, env=inherited | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return float(done.stdout), done.stderr


def test_compiles_once_and_again_when_a_callee_in_another_file_changes(package):
    assert run(package) == (6, "Compiling for this processor, which happens once per install.\n")
    assert run(package) == (6, "")
    lanes = package / "numerics" / "lanes.py"
    lanes.write_text(lanes.read_text().replace('[operator.mul], "fmul"', '[operator.mul], "fadd"'))
    assert run(package)[0] == 8


def test_runs_where_no_folder_is_writable(package):
    (blocked := package / "numerics" / "__pycache__").touch()  # a file in the folder's place stops even root
    value, notes = run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert value == 6
    assert "NUMBA_CACHE_DIR" in notes


def test_runs_on_a_processor_with_the_narrowest_vectors(package):
    assert run(package, NUMBA_CPU_NAME="generic")[0] == 6
