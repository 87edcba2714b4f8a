"""Single instructions that Numba lacks, or is slow to compile."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _recast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@intrinsic
def bits_of(typing_context: Any, value: Any) -> Any:
    return types.int64(types.float64), _recast


@intrinsic
def float_of(typing_context: Any, bits: Any) -> Any:
    return types.float64(types.int64), _recast


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Ask the processor for a cache line that will be read soon. Any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = builder.inttoptr(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, number(0), number(2), number(1)])

    return types.void(types.int64), generate


@intrinsic
def opaque(typing_context: Any, value: Any) -> Any:
    """The same integer. The compiler cannot see that it is 0 or 1, and so makes no branch of it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        return builder.asm(ir.FunctionType(kind, [kind]), "", "=r,0", arguments, side_effect=False)

    return value(value), generate
