"""`cvt`: conversions between integers and floats of every width."""

from __future__ import annotations

from collections.abc import Callable

from hipify.rules.ptx._operation import Handler, Operation, call
from hipify.rules.ptx._types import S32, TYPES, U32, Type

_MODES = ("rn", "rz", "rm", "rp")
_TO_INTEGRAL = tuple(mode + "i" for mode in _MODES)
_SMALL = ("f16", "bf16")
_EIGHT_BIT = ("e4m3", "e5m2")


def _mode(modifier: str) -> str:
    return "HIPIFY_PTX_" + modifier.removesuffix("i").upper()


def _to_float(op: Operation, to: Type, source: Type, flushes: bool) -> Callable[[str], str]:
    """Converts an integer, float or double."""
    if to.name in _EIGHT_BIT:
        op.require("rn")
        op.require("satfinite")
        rectifies = op.take("relu")
        return lambda value: call(f"to_{to.name}", call("relu", value) if rectifies else value)
    integral = "" if source.is_integer else op.take(*_TO_INTEGRAL)
    mode = op.take(*_MODES, *["rna"] * (to.name == "tf32")) or "rn"
    is_exact = to.kind == "f" and not source.is_integer and to.bits >= source.bits
    suffix = f"_{to.name}" * (to.name in _SMALL)
    steps = [step + suffix for step in ("satfinite", "relu") if suffix and op.take(step)]
    steps += ["ftz"] * (flushes and to.name == "f32")
    steps += ["sat" + suffix] * bool(to.name != "tf32" and op.take("sat"))

    def convert(value: str) -> str:
        value = call("integral", value, _mode(integral)) if integral else value
        value = f"{to.cpp}({value})" if is_exact else call(f"to_{to.name}", value, _mode(mode))
        for step in steps:
            value = call(step, value)
        return value

    return convert


def _converter(op: Operation, to: Type, source: Type) -> Callable[[str], str]:
    if to.is_integer and source.is_integer:
        if not op.take("sat"):
            return to.read
        op.need("ptx_integer")
        return lambda value: call(f"clamp<{to.cpp}>", value)
    op.need("ptx_float")
    flushes = bool(op.take("ftz"))

    def widened(value: str) -> str:
        if source.name in (*_SMALL, *_EIGHT_BIT):
            return call(f"from_{source.name}", value)
        return call("ftz", value) if flushes and source.name == "f32" else value

    if to.is_integer:
        op.take("sat")
        mode = _mode(op.require(*_TO_INTEGRAL))
        return lambda value: call(f"to_integer<{to.cpp}>", widened(value), mode)
    convert = _to_float(op, to, source, flushes)
    return lambda value: convert(widened(value))


def _pack(op: Operation) -> None:
    op.need("ptx_integer")
    op.require("sat")
    to = op.type("u8 s8 u16 s16")
    op.type("s32")
    high, low, *above = op.sources(S32, S32, *([op.type("b32")] if to.bits == 8 else []))
    parts = [to.unsigned.read(call(f"clamp<{to.cpp}>", value)) for value in (low, high)]
    packed = call(f"pack<{TYPES[f'u{2 * to.bits}'].cpp}>", *parts)
    op.write(f"{packed} | {U32.read(above[0])} << 16" if above else packed)


def _convert(op: Operation) -> None:
    if op.take("pack"):
        _pack(op)
        return
    to, source = op.type(), op.type()
    is_paired = to.element != to
    from_two = is_paired and source.name == "f32"
    allowed = {"f16", "bf16", "f32", "f64", *(_EIGHT_BIT if is_paired else ())}
    for each, also in ((to.element, {"tf32"} if source.name == "f32" else set()), (source.element, set())):
        if each.name not in allowed | also and (is_paired or not each.is_integer or each.bits > 64):
            raise op.refuse()
    if not from_two and is_paired != (source.element != source):
        raise op.refuse()
    convert = _converter(op, to.element, source.element)
    if not is_paired:
        op.write(convert(*op.sources(source)))
        return
    if from_two:
        high, low = op.sources(source, source)
    else:
        (both,) = op.sources(source)
        low, high = source.element.read(both), source.element.read(f"{both} >> {source.element.bits}")
    op.write(call(f"pack<{to.cpp}>", convert(low), convert(high)))


HANDLERS: dict[str, Handler] = {"cvt": _convert}
