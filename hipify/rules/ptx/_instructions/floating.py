"""Floating-point arithmetic in float, double, half and bfloat16, alone and in pairs."""

from __future__ import annotations

from collections.abc import Callable

from hipify.rules.ptx._operation import Handler, Operation, call, per_element
from hipify.rules.ptx._types import Type

Compute = Callable[..., str]

_MODES = {"rn": "rn", "rz": "rz", "rm": "rd", "rp": "ru"}
_ARITY = {
    **dict.fromkeys(("neg", "abs", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"), 1),
    **dict.fromkeys(("add", "sub", "mul", "div", "min", "max", "copysign"), 2),
    **dict.fromkeys(("fma", "mad"), 3),
}
# Without a rounding mode PTX lets these be fused, as C++ does.
_OPERATORS = {"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "neg": "-{}", "abs": "::fabs({})"}
# At least as accurate as NVIDIA's approximations, and so not the same in the last bits.
_APPROXIMATE = {
    "div": "{} / {}",
    "rcp": "1 / {}",
    "sqrt": "::sqrt({})",
    "rsqrt": "::rsqrt{f}({})",
    "sin": "::sin({})",
    "cos": "::cos({})",
    "lg2": "::log2({})",
    "ex2": "::exp2({})",
    "tanh": "::tanh({})",
}


def _in_float(op: Operation, of: Type) -> Compute:
    opcode, suffix = op.opcode, "f" * (of.bits == 32)
    if opcode in _APPROXIMATE and op.take("approx", "full"):
        return lambda *values: _APPROXIMATE[opcode].format(*values, f=suffix)
    if opcode in ("min", "max"):
        name = f"hipify_ptx_f{opcode}_nan" if op.take("NaN") else f"::f{opcode}"
    elif opcode == "copysign":
        name = "hipify_ptx_copysign"
    elif opcode in ("add", "sub", "mul", "div", "rcp", "sqrt", "fma", "mad") and (mode := op.take(*_MODES)):
        op.need("rounding")
        stem = f"fma{suffix}" if _ARITY[opcode] == 3 else (suffix or "d") + opcode
        name = f"hipify_{stem}_{_MODES[mode]}"
    elif opcode in _OPERATORS:
        return _OPERATORS[opcode].format
    else:
        raise op.refuse()
    return lambda *values: f"{name}({', '.join(values)})"


def _in_16_bits(op: Operation, of: Type) -> Compute:
    opcode = op.opcode
    if opcode in ("ex2", "tanh"):
        op.require("approx")
        formula = _APPROXIMATE[opcode].format
        return lambda a: call(f"to_{of.name}", formula(call(f"from_{of.name}", a)), "HIPIFY_PTX_RN")
    if opcode in ("min", "max"):
        opcode += "_nan" if op.take("NaN") else "_number"
    elif opcode not in ("add", "sub", "mul", "fma", "neg", "abs"):
        raise op.refuse()
    op.take("rn")
    return lambda *values: call(f"{opcode}_{of.name}", *values)


def _arithmetic(op: Operation) -> None:
    op.need("ptx_float")
    of = op.type("f32 f64 f32x2 f16 f16x2 bf16 bf16x2")
    element = of.element
    is_small = element.bits == 16
    core = _in_16_bits(op, element) if is_small else _in_float(op, element)
    suffix = f"_{element.name}" * is_small
    # On a double, only approximations have .ftz.
    flushes = op.take("ftz") and element.bits < 64
    clamp = op.take("sat", *["relu"] * is_small)

    def flushed(value: str) -> str:
        return call("ftz" + suffix, value) if flushes else value

    def compute(*values: str) -> str:
        result = flushed(core(*map(flushed, values)))
        return call(clamp + suffix, result) if clamp else result

    per_element(op, of, _ARITY[op.opcode], compute)


HANDLERS: dict[str, Handler] = dict.fromkeys(_ARITY, _arithmetic)
