"""The examples in the README and the docs run as written."""

import re
from pathlib import Path

import pytest

from askwise.cli.main import run

ROOT = Path(__file__).parents[1]


def test_examples(exam, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exam.to_frame().write_csv("answers.csv")
    text = "".join(path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
    commands = re.findall(r"^askwise (\w+ \S+\.\w+ .*?)#", text, re.MULTILINE)
    programs = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert (len(commands), len(programs)) == (10, 6)
    for command in commands:
        with pytest.raises(SystemExit, match="0"):
            run(command.split())
    for program in programs:
        exec(program, {})
