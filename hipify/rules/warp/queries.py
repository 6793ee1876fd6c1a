"""Makes the host's queries of the warp size agree with 32-lane device code."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File
from hipify.rules.warp.primitives import MIXED_WIDTHS
from hipify.rules.warp.syntax import operand_start
from hipify.rules.warp.words import WIDTH_ATTRIBUTES

_WRAPPER = "HIPIFY_WARP_SIZE_FOR"
_GETTERS = ("cudaDeviceGetAttribute", "cuDeviceGetAttribute")
_WRITES = ("=", "+=", "-=", "*=", "/=", "|=", "&=", "<<=", ">>=", "++", "--")


def _doubts(file: File, i: int) -> Iterator[Result]:
    """Host code on its own cannot tell which kernels it serves."""
    elsewhere = file.neighbours.anywhere("warp.chooses") if file.options.warp == "auto" else []
    if elsewhere and not file.facts("warp.on-device"):
        reason = ": ".join(min(elsewhere))
        yield file.finding(MIXED_WIDTHS, i, f"this query now gives 32, but {reason}")


def _is_device_property(file: File, i: int) -> bool:
    if not any(found.scope == "class" for found in file.ownership.declared("warpSize")):
        return file.ownership.sees_library("runtime") or file.owner_type(i) == "cudaDeviceProp"
    return file.owner_type(i) in ("cudaDeviceProp", "hipDeviceProp_t")


def _is_address_taken(file: File, start: int) -> bool:
    return file.tokens[start - 1] == "&" and file.tokens[start - 2] in ("(", ",", "=", "return", "{")


@rule("warpSize")
def properties(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for i in tokens.find("warpSize") if file.warp != "native" else ():
        is_read = tokens[i - 1] in (".", "->") and tokens[i + 1] not in (*_WRITES, "(")
        if not is_read or file.is_amd_only(i):
            continue
        start = operand_start(tokens, i)
        is_done = tokens[start - 2] == _WRAPPER
        if (
            start < i - 1
            and not is_done
            and not _is_address_taken(file, start)
            and _is_device_property(file, i)
        ):
            yield from file.wrap(range(start, i + 1), f"{_WRAPPER}(", ")")
            yield Need("warp32_query", i)
            yield from _doubts(file, i)


@rule(*_GETTERS)
def attributes(file: File) -> Iterator[Result]:
    if file.warp == "native" or not file.facts("warp.asks-attribute"):
        return
    for i, arguments in file.calls(*_GETTERS):
        attribute = file.tokens.spell(arguments[1]) if len(arguments) == 3 else []
        # A helper may be handed the attribute, so only a call that names another one is left alone.
        is_other = any(
            w.startswith(("cudaDevAttr", "CU_DEVICE_")) for w in attribute if w not in WIDTH_ATTRIBUTES
        )
        if attribute and not is_other and not file.is_amd_only(i):
            yield file.replace(i, "hipify_device_get_attribute")
            yield Need("warp32_query", i)
            yield from _doubts(file, i)
