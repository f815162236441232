"""Whole commands, as a user runs them."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

import askwise
from benchmarks.harness import DATA, FILES, table

# A child inherits its parent's peak memory, so a small process starts it.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, capture_output=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def measure(label, line, folder, repeats=5):
    """`line` is an askwise command, or a list of Python's own arguments."""
    env = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    env["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    arguments = ["-m", "askwise", *line.split()] if isinstance(line, str) else line
    command = [sys.executable, "-c", LAUNCHER, *arguments]
    runs = [subprocess.check_output(command, cwd=folder, env=env).split() for _ in range(repeats)]
    elapsed, memory = (median(map(float, values)) for values in zip(*runs, strict=True))
    return [label, f"{elapsed:.2f}", f"{memory:.0f}"]


def simulate_ratings(rows, people, items):
    """Stars of rank 5, with skewed activity and popularity."""
    rng = np.random.default_rng(0)
    person, item = (rng.choice(size, rows, p=rng.dirichlet(np.full(size, 0.7))) for size in (people, items))
    score = rng.normal(3.5, 0.8, rows) + rng.normal(0, 0.4, people)[person] + rng.normal(0, 0.4, items)[item]
    for _ in range(5):
        score += rng.normal(0, 0.45, people)[person] * rng.normal(0, 0.45, items)[item]
    return pl.DataFrame({"person": person, "item": item, "rating": score.round().clip(1, 5).astype(int)})


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        askwise.simulate_exam(30, 20).to_frame().write_csv(folder / "class.csv")
        simulate_ratings(10_000_000, 100_000, 10_000).write_csv(folder / "large.csv")
        for link, data in ("ml.csv", "ML-1M"), ("exam.csv", "credential"):
            (folder / link).symlink_to((DATA / FILES[data][0]).resolve())
        rows = [measure("`demo`, first run, with all compilation", "demo", folder, 1)]
        rows += [measure(f"`{line}`", line, folder) for line in ("--help", "demo")]
        rows.append(
            measure(
                "`compare --wide --report`, credential", "compare exam.csv --wide --report r.html", folder
            )
        )
        tests = {
            "`fit --model 2pl`, credential": "fit exam.csv --wide --model 2pl -o bank",
            "`score`, credential": "score bank exam.csv --wide -o out.csv",
            "`items`, credential": "items bank -o out.csv",
            "`simulate`, credential": "simulate bank",
        }
        rows += [measure(label, line, folder) for label, line in tests.items()]
        sizes = (
            ("30 × 20 answers", "class.csv", 5),
            ("ML-1M", "ml.csv", 5),
            ("10 million ratings", "large.csv", 1),
        )
        for size, file, repeats in sizes:
            for line in (
                f"fit {file} -o m",
                f"predict m {file} -o out.csv",
                f"score m {file} -o out.csv",
                f"evaluate {file}",
                f"compare {file}",
            ):
                rows.append(measure(f"`{line.split()[0]}`, {size}", line, folder, repeats))
        rows.append(measure("`fit --threads 1`, ML-1M", "fit ml.csv -o m --threads 1", folder))
    table("Whole commands", ["command", "seconds", "peak MB"], rows)
