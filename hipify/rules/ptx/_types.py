"""PTX's types and literals, and their C++ spellings."""

from __future__ import annotations

import math
import re
import struct
from typing import NamedTuple

from hipify.rules.ptx._syntax import Untranslatable

_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long long"}
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[0-7]{0,22}|[1-9][0-9]{0,19})U?")
_HEX_FLOAT = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+")


class Type(NamedTuple):
    """`kind` is u, s, f or pred: how C++ holds it. Untyped bits and small floats are held as unsigned."""

    name: str
    kind: str
    bits: int

    @property
    def cpp(self) -> str:
        if self.kind in ("f", "pred"):
            return {1: "bool", 32: "float", 64: "double"}[self.bits]
        if self.bits == 128:
            return "__uint128_t"
        if self.kind == "u":
            return f"unsigned {_INTEGERS[self.bits]}".removesuffix(" int")
        return "signed char" if self.bits == 8 else _INTEGERS[self.bits]

    @property
    def is_integer(self) -> bool:
        return self.name[0] in "usb" and self.name[1:].isdigit()

    @property
    def element(self) -> Type:
        """The type of each half of a packed type such as f16x2; any other type is its own element."""
        return TYPES[self.name.removesuffix("x2")]

    @property
    def unsigned(self) -> Type:
        return TYPES[f"u{self.bits}"]

    def read(self, expression: str) -> str:
        return (
            f"bool({expression})"
            if self.kind == "pred"
            else f"hipify_ptx_{self.kind}{self.bits}({expression})"
        )


_ALL = [
    *(Type(f"{kind}{bits}", kind.replace("b", "u"), bits) for kind in "usb" for bits in _INTEGERS),
    *(Type(name, "u", 8) for name in ("e4m3", "e5m2")),
    *(Type(name, "u", 16) for name in ("f16", "bf16", "e4m3x2", "e5m2x2")),
    *(Type(name, "u", 32) for name in ("f16x2", "bf16x2", "s16x2", "u16x2", "tf32")),
    Type("f32x2", "u", 64),
    Type("b128", "u", 128),
    Type("f32", "f", 32),
    Type("f64", "f", 64),
    Type("pred", "pred", 1),
]
TYPES = {each.name: each for each in _ALL}
U32, S32, U64, S64, PRED = (TYPES[name] for name in ("u32", "s32", "u64", "s64", "pred"))


def integer_value(word: str) -> int | None:
    if not (found := _INTEGER.fullmatch(word)):
        return None
    digits = found[1]
    return int(digits, 8) if digits[0] == "0" and digits.isdigit() else int(digits, 0)


def _float_value(word: str) -> float | None:
    if _HEX_FLOAT.fullmatch(word):
        return float(struct.unpack(">f" if len(word) == 10 else ">d", bytes.fromhex(word[2:]))[0])
    return float(word) if _DECIMAL.fullmatch(word) else None


def _integer_literal(value: int, to: Type) -> str:
    if to.kind == "pred":
        return "true" if value else "false"
    value %= 1 << min(to.bits, 64)
    digits = str(value) if value < 1024 else hex(value)
    if to.kind == "u" and to.bits in (32, 64):
        return digits + ("u" if to.bits == 32 else "ull")
    is_plain_int = to.kind == "s" and to.bits == 32 and value < 1 << 31
    return digits if is_plain_int else to.read(digits + ("ull" if to.bits >= 64 else "u"))


def literal(word: str, sign: int, to: Type) -> str | None:
    """The C++ for a number of this type; None if the word is no number."""
    whole, real = integer_value(word), _float_value(word)
    if whole is not None and to.kind != "f":
        return _integer_literal(sign * whole, to)
    if real is None and whole is None:
        return None
    if to.bits not in (32, 64):
        raise Untranslatable(f"`{word}` is not a value of type {to.name}")
    if _HEX_FLOAT.fullmatch(word) and sign > 0 and 4 * (len(word) - 2) == to.bits:
        return _integer_literal(int(word[2:], 16), to)
    value, layout = sign * float(whole or 0 if real is None else real), ">f" if to.bits == 32 else ">d"
    try:
        packed = struct.pack(layout, value)
    except OverflowError:
        packed = struct.pack(layout, math.copysign(math.inf, value))
    if to.kind == "f" and math.isfinite(value := struct.unpack(layout, packed)[0]):
        return f"({value!r}{'f' * (to.bits == 32)})"
    return _integer_literal(int.from_bytes(packed, "big"), to)
