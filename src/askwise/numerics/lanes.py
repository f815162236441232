"""Explicit float32 vectors for compiled code, which LLVM does not find in loops of unknown width.

`load` gives one tile of a table's row, and `load_band` several: as many as the tuple `band` is long,
which is known when compiling. The value stays in registers, and supports + − * / with its like or with
a number. LLVM splits a tile on narrower processors. No access is bounds-checked.
"""

import operator
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from askwise.numerics.arrays import TILE

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, TILE)


class Lanes(types.Type):  # type: ignore[misc]
    """An array of tiles. One long vector would be taken apart into scalars, at twice the cost."""

    def __init__(self, tiles: int) -> None:
        self.tiles = tiles
        super().__init__(f"Lanes({tiles})")


register_model(Lanes)(
    lambda owner, kind: models.PrimitiveModel(owner, kind, ir.ArrayType(_VECTOR, kind.tiles))
)


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Lanes) -> list[Any]:
    """The address of each tile from table[row, column] on, given a call's first three arguments."""
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = cgutils.get_item_pointer(context, builder, signature.args[0], table, arguments[1:3])
    starts = (builder.gep(first, [_INDEX(TILE * tile)]) for tile in range(lanes.tiles))
    return [builder.bitcast(start, _VECTOR.as_pointer()) for start in starts]


def _is_table(array: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (types.float32, 2, "C")


def _loading(lanes: Lanes, table: Any, *rest: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = _pointers(context, builder, signature, arguments, lanes)
        return cgutils.pack_array(builder, [builder.load(pointer, align=4) for pointer in pointers])

    return (lanes(table, types.intp, types.intp, *rest), generate) if _is_table(table) else None


def _load(_: Any, table: Any, row: Any, column: Any) -> Any:
    return _loading(Lanes(1), table)


def _load_band(_: Any, table: Any, row: Any, column: Any, band: Any) -> Any:
    return _loading(Lanes(len(band)), table, band)


def _prefetch(_: Any, table: Any, row: Any, column: Any, band: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for pointer in _pointers(context, builder, signature, arguments, Lanes(len(band))):
            kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INDEX, _INDEX, _INDEX])
            fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(fetch, [pointer, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, into the nearest cache
        return context.get_dummy_value()

    return (types.void(table, types.intp, types.intp, band), generate) if _is_table(table) else None


def _store(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for tile, pointer in enumerate(_pointers(context, builder, signature, arguments, value)):
            builder.store(builder.extract_value(arguments[3], tile), pointer, align=4)
        return context.get_dummy_value()

    return (types.void(table, types.intp, types.intp, value), generate) if _is_table(table) else None


def _total(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tiles = cgutils.unpack_tuple(builder, arguments[0])
        tile = reduce(lambda left, right: builder.fadd(left, right, flags=["contract"]), tiles)
        kind = ir.FunctionType(_FLOAT, [_FLOAT, _VECTOR])
        add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{TILE}f32")
        return builder.call(add, [_FLOAT(-0.0), tile], fastmath=["reassoc"])

    return types.float32(value), generate


def _define(operators: list[Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return next((side for side in (left, right) if isinstance(side, Lanes)), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def tiles(value: Any, kind: Any) -> Any:
            if isinstance(kind, Lanes):
                return cgutils.unpack_tuple(builder, value)
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_VECTOR(None), number, _INDEX(0))
            repeated = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, TILE)(None))
            return [repeated] * signature.return_type.tiles

        apply, pairs = (
            getattr(builder, instruction),
            zip(*map(tiles, arguments, signature.args, strict=True), strict=True),
        )
        return cgutils.pack_array(builder, [apply(*pair, flags=["contract"]) for pair in pairs])

    for symbol in operators:
        type_callable(symbol)(lambda _: result_type)
        for pair in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            lower_builtin(symbol, *pair)(generate)


load, load_band, prefetch, store, total = map(intrinsic, (_load, _load_band, _prefetch, _store, _total))
_define([operator.add, operator.iadd], "fadd")
_define([operator.sub, operator.isub], "fsub")
_define([operator.mul], "fmul")
_define([operator.truediv], "fdiv")
