import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version

BENCHMARKS = [
    "speed",
    "accuracy",
    "talk",
    "side",
    "scoring",
    "calibration",
    "adaptive",
    "policies",
    "tracing",
    "commands",
]

# One thread for every library. These are read at import, so they come before the harness.
os.environ.update(
    OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1", RAYON_NUM_THREADS="1"
)
os.environ.update(TQDM_DISABLE="1")
harness = import_module("benchmarks.harness")

if not harness.DATA.is_dir():
    sys.exit(f"The data sets are not in {harness.DATA}. Set ASKWISE_DATA; docs/benchmarks.md lists them.")
if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {min(unknown)}. Choose among {', '.join(BENCHMARKS)}.")
packages = ", ".join(f"{name} {version(name)}" for name in ("askwise", "numba", "myfm", "mirt"))
print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {packages}")
for name in sys.argv[1:] or BENCHMARKS:
    import_module(f"benchmarks.{name}").main()
