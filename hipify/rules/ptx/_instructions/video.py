"""The video instructions: arithmetic on parts of a word, with saturation or an accumulator."""

from __future__ import annotations

from hipify.rules.ptx._instructions.bits import limited
from hipify.rules.ptx._operation import Handler, Operation, call
from hipify.rules.ptx._syntax import Operand
from hipify.rules.ptx._types import S64, TYPES, U32, Type

_FORMULAS = {
    "vadd": "({} + {})",
    "vsub": "({} - {})",
    "vabsdiff": "hipify_ptx_s64(hipify_ptx_absdiff({}, {}))",
    "vmin": "hipify_ptx_min({}, {})",
    "vmax": "hipify_ptx_max({}, {})",
}
_SHIFTS = {"vshl": "({} * (1ll << {}))", "vshr": "({} >> {})"}
_SELECTORS = {**{f"b{n}": (8, n) for n in range(4)}, **{f"h{n}": (16, n) for n in range(2)}}


def _part(word: str, of: Type, bits: int, index: int) -> str:
    return S64.read(TYPES[f"{of.kind}{bits}"].read(f"{word} >> {bits * index}"))


def _selected(op: Operation, operand: Operand, of: Type) -> str:
    register, _, selector = operand[-1].rpartition(".")
    if len(operand) == 1 and register and selector in _SELECTORS:
        return _part(op.read((register,), U32), of, *_SELECTORS[selector])
    return S64.read(op.read(operand, of))


def _types(op: Operation) -> list[Type]:
    op.need("ptx_integer")
    return [op.type("u32 s32") for _ in range(3)]


def _scalar(op: Operation) -> None:
    result, left, right = _types(op)
    accumulates = op.take("add")
    operands = op.operands(4 if accumulates else 3)
    a, b = _selected(op, operands[1], left), _selected(op, operands[2], right)
    if op.opcode in _SHIFTS:
        value = _SHIFTS[op.opcode].format(a, limited(op.require("wrap", "clamp"), U32.read(b)))
    else:
        if op.opcode == "vadd" and result.kind == "u" and "sat" in op.modifiers:
            raise op.refuse("saturates by PTX's definition, but was seen to wrap on NVIDIA GPUs")
        value = _FORMULAS[op.opcode].format(a, b)
        value = call(f"clamp<{result.cpp}>", value) if op.take("sat") else value
    op.write(f"{U32.read(value)} + {op.read(operands[3], U32)}" if accumulates else U32.read(value))


def _lanewise(op: Operation) -> None:
    result, left, right = _types(op)
    a, b, c = op.sources(U32, U32, U32)
    count = int(op.opcode[-1])
    lane = TYPES[f"{result.kind}{32 // count}"]
    formula = _FORMULAS[op.opcode[:-1]].format
    values = [formula(_part(a, left, lane.bits, n), _part(b, right, lane.bits, n)) for n in range(count)]
    if op.take("add"):
        op.write(" + ".join((*map(U32.read, values), c)))
        return
    narrowing = f"clamp<{lane.cpp}>" if op.take("sat") else f"{lane.kind}{lane.bits}"
    op.write(call("pack<unsigned>", *(call(narrowing, value) for value in values)))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*_FORMULAS, *_SHIFTS), _scalar),
    **{opcode + count: _lanewise for opcode in _FORMULAS for count in "24"},
}
