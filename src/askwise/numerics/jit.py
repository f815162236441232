"""The one way that askwise compiles a function."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

# Numba's cache misses edits to callees in other files. Kernels call across files only into these,
# so their checksum goes into the name that each kernel is cached under.
_CALLEES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parents[1] / "fm" / "scores.py"]
_CHECKSUM = zlib.crc32(b"".join(path.read_bytes() for path in _CALLEES))


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on the first call, keep the result on disk, and release the interpreter lock."""
    function.__qualname__ += f"_{_CHECKSUM:x}"
    kernel = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"})(function)
    kept = False
    with suppress(RuntimeError):  # no folder is writable
        kernel.enable_caching()
        kept = True
    add_overload = kernel.add_overload

    def add_and_announce(compiled: object) -> None:
        if kernel.stats.cache_misses:
            _announce(kept)
        add_overload(compiled)

    kernel.add_overload = add_and_announce
    return cast(Function, kernel)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Part of a kernel, for a call that would otherwise cost as much as its work."""
    return cast(Function, numba.njit(inline="always")(function))


@cache
def _announce(kept: bool) -> None:
    when = "once per install" if kept else "on every run until NUMBA_CACHE_DIR names a writable folder"
    logging.getLogger(__name__).warning(f"Compiling for this processor, which happens {when}.")
