"""Array types, tables laid out for vector loads, and packed symmetric matrices."""

from ctypes import addressof, c_char
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

TILE = 16  # float32 values in one cache line, and in one 512-bit register


def padded(width: int) -> int:
    return -(-width // TILE) * TILE


def new_table(rows: int, width: int) -> Floats:
    """Float32 zeros whose rows are whole tiles. A load across two cache lines would cost double."""
    size = rows * padded(width)
    memory = np.zeros(size + TILE, np.float32)
    start = -addressof(c_char.from_buffer(memory.data)) // 4 % TILE  # `ctypes.data` takes thrice as long
    return memory[start : start + size].reshape(rows, padded(width))


def as_table(values: Floats) -> Floats:
    table = new_table(*values.shape)
    table[:, : values.shape[1]] = values
    return table


def totals_by(codes: Ints, values: Floats | Ints | Bools | None, size: int) -> Floats:
    """For each code up to size − 1, the sum of its values, or of ones."""
    return np.bincount(codes, values, size).astype(float)


@cache
def triangle(size: int) -> tuple[Ints, Ints]:
    """The row and column of each entry that a packed symmetric matrix keeps."""
    rows, columns = np.tril_indices(size)
    return rows, columns


@cache
def positions(size: int) -> Ints:
    """Where entry (i, j) of a symmetric matrix lies once packed."""
    rows, columns = triangle(size)
    at = np.empty((size, size), np.int64)
    at[rows, columns] = at[columns, rows] = np.arange(len(rows))
    return at


def pack(matrices: Floats) -> Floats:
    rows, columns = triangle(matrices.shape[-1])
    return matrices[..., rows, columns]


def unpack(packed: Floats, size: int) -> Floats:
    return packed[..., positions(size)]


@cache
def multiplicity(size: int) -> Floats:
    """How often each packed entry occurs in its matrix: trace(A B) = Σ multiplicity · pack(A) · pack(B)."""
    return pack(2 - np.eye(size, dtype=np.float32))


def evenly(values: Ints, most: int) -> Ints:
    """At most that many, at even steps along them."""
    count = min(len(values), most)
    return values[((np.arange(count) + 0.5) * len(values) / count).astype(int)]
