"""Shifts, bit fields, bit counts and byte permutes."""

from __future__ import annotations

from hipify.rules.ptx._operation import Handler, Operation, call
from hipify.rules.ptx._types import S32, U32, U64

_WORDS = "u32 s32 u64 s64"
# The selectors that prmt's special modes stand for, the lowest 16 bits when the operand ends in 0.
_PERMUTE_MODES = {
    "f4e": 0x6543_5432_4321_3210,
    "b4e": 0x0123_7012_6701_5670,
    "rc8": 0x3333_2222_1111_0000,
    "ecl": 0x3333_3222_3211_3210,
    "ecr": 0x3210_2210_1110_0000,
    "rc16": 0x3232_1010_3232_1010,
}


def limited(mode: str, count: str) -> str:
    """A bit count under `.wrap` or `.clamp`."""
    return f"({count} & 31)" if mode == "wrap" else call("min", count, "32u")


def _write(op: Operation, function: str, *arguments: str) -> None:
    op.need("ptx_integer")
    op.write(call(function, *arguments))


def _shift(op: Operation) -> None:
    of = op.type("b16 b32 b64 u16 s16 " + _WORDS)
    _write(op, op.opcode, *op.sources(of if op.opcode == "shr" else of.unsigned, U32))


def _funnel_shift(op: Operation) -> None:
    low, high, count = op.sources(op.type("b32"), U32, U32)
    _write(op, f"shf_{op.require('l', 'r')}", low, high, limited(op.require("wrap", "clamp"), count))


def _count(op: Operation) -> None:
    of = op.type("b32 b64")
    op.write(f"__{op.opcode}{'ll' * (of.bits == 64)}({op.sources(of)[0]})")


def _find(op: Operation) -> None:
    _write(op, "bfind", *op.sources(op.type(_WORDS)), "true" if op.take("shiftamt") else "false")


def _nth_set_bit(op: Operation) -> None:
    op.need("integer_intrinsics")
    op.write(f"hipify_fns({', '.join(op.sources(op.type('b32'), U32, S32))})")


def _extract(op: Operation) -> None:
    _write(op, "bfe", *op.sources(op.type(_WORDS), U32, U32))


def _insert(op: Operation) -> None:
    of = op.type("b32 b64")
    _write(op, "bfi", *op.sources(of, of, U32, U32))


def _mask(op: Operation) -> None:
    mode = op.require("wrap", "clamp")
    _write(op, "bmsk", *(limited(mode, count) for count in op.sources(op.type("b32"), U32)))


def _extend(op: Operation) -> None:
    value, count = op.sources(op.type("u32 s32"), U32)
    _write(op, "bfe", value, "0", limited(op.require("wrap", "clamp"), count))


def _permute(op: Operation) -> None:
    a, b, selector = op.sources(op.type("b32"), U32, U32)
    if mode := op.take(*_PERMUTE_MODES):
        selector = U32.read(f"{op.read((hex(_PERMUTE_MODES[mode]),), U64)} >> 16 * ({selector} & 3)")
    _write(op, "prmt", a, b, selector)


def _truth_table(op: Operation) -> None:
    _write(op, "lop3", *op.sources(op.type("b32"), U32, U32, U32))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("shl", "shr"), _shift),
    **dict.fromkeys(("popc", "clz", "brev"), _count),
    "shf": _funnel_shift,
    "bfind": _find,
    "fns": _nth_set_bit,
    "bfe": _extract,
    "bfi": _insert,
    "bmsk": _mask,
    "szext": _extend,
    "prmt": _permute,
    "lop3": _truth_table,
}
