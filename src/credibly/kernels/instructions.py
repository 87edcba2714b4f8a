"""Instructions that Numba lacks, or is slow to compile."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

#: Fewer leave the processor waiting for each stage, and more overflow its registers.
MERGED_AT_ONCE = 128


def _recast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@intrinsic
def bits_of(typing_context: Any, value: Any) -> Any:
    return types.int64(types.float64), _recast


def _prefetch(builder: Any, address: Any) -> None:
    pointer, number = builder.inttoptr(address, cgutils.voidptr_t), cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
    builder.call(function, [pointer, number(0), number(2), number(1)])


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Ask the processor for a cache line that will be read soon. Any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _prefetch(builder, arguments[0])

    return types.void(types.int64), generate


@intrinsic
def prefetch_next(typing_context: Any, row: Any, start: Any, count: Any) -> Any:
    """The same for a stretch of the row that follows `row` in its block."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(row)(context, builder, arguments[0])
        first = builder.gep(array.data, [builder.add(array.nitems, arguments[1])])
        address, size = builder.ptrtoint(first, cgutils.intp_t), row.dtype.bitwidth // 8
        stop = builder.add(address, builder.mul(arguments[2], cgutils.intp_t(size)))
        with cgutils.for_range_slice(builder, address, stop, cgutils.intp_t(64)) as (line, _):
            _prefetch(builder, line)

    return types.void(row, types.int64, types.int64), generate


def _chooser(sign: str) -> Any:
    """As `min` or `max` of two, which Numba would compile anew for each pair of types."""

    @intrinsic
    def choose(typing_context: Any, first: Any, second: Any) -> Any:
        floats = any(isinstance(own, types.Float) for own in (first, second))
        kind = types.float64 if floats else types.int64

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            compare = builder.fcmp_ordered if floats else builder.icmp_signed
            return builder.select(compare(sign, *arguments[::-1]), *arguments[::-1])

        return kind(kind, kind), generate

    return choose


lesser, greater = _chooser("<"), _chooser(">")


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def merge_step(typing_context: Any, runs: Any, left: Any, right: Any, merged: Any, at: Any) -> Any:
    """Write the `MERGED_AT_ONCE` least of two sorted runs of unsigned integers, in order.

    So many must follow each of the three places. Returns how many came from the left. It is
    Batcher's bitonic merge, which has no branch and takes the widest vectors that there are.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = range(width := MERGED_AT_ONCE)
        kind = ir.VectorType(context.get_value_type(runs.dtype), width)

        def place(array: int, index: int) -> Any:
            own = context.make_array(signature.args[array])(context, builder, arguments[array])
            return builder.bitcast(builder.gep(own.data, [arguments[index]]), kind.as_pointer())

        def shuffled(first: Any, second: Any, places: list[int]) -> Any:
            mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(places)), places)
            return builder.shuffle_vector(first, second, mask)

        rising, other = (builder.load(place(0, index), align=1) for index in (1, 2))
        falling = shuffled(other, other, list(reversed(lanes)))
        from_left = builder.icmp_unsigned("<", rising, falling)
        low = high = builder.select(from_left, rising, falling)
        lane_of = {i: i for i in lanes}  # In `low` and `high`, end to end.
        for gap in (width >> stage for stage in range(1, width.bit_length())):
            pairs = [i for i in lanes if not i & gap], [i for i in lanes if i & gap]
            low, high = (shuffled(low, high, [lane_of[i] for i in own]) for own in pairs)
            less = builder.icmp_unsigned("<", low, high)
            low, high = builder.select(less, low, high), builder.select(less, high, low)
            lane_of = {i: lane for lane, i in enumerate(pairs[0] + pairs[1])}
        builder.store(shuffled(low, high, [lane_of[i] for i in lanes]), place(3, 4), align=1)
        count = builder.ctpop(builder.bitcast(from_left, ir.IntType(width)))
        return builder.trunc(count, ir.IntType(64))

    return types.uint64(runs, types.uint64, types.uint64, merged, types.uint64), generate
