"""The examples in the README and the reference run as written."""

import re
from pathlib import Path

import pytest

from askwise.cli.main import run

ROOT = Path(__file__).parents[1]


def test_examples(exam, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exam.to_frame().write_csv("answers.csv")
    text = (ROOT / "README.md").read_text() + (ROOT / "docs/reference.md").read_text()
    commands = re.findall(r"^askwise (\w+ \S+\.\w+ .*?)#", text, re.MULTILINE)
    programs = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert (len(commands), len(programs)) == (4, 3)
    for command in commands:
        with pytest.raises(SystemExit, match="0"):
            run(command.split())
    for program in programs:
        exec(program, {})
