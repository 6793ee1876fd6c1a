"""Standard functions that nvcc lets device code call, and that are host functions for HIP."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File

_NAMES = ("printf", "clock")
_CHECKED = {"at": "array", "value": "optional"}


@rule(*_NAMES, cuda_only=True)
def std_device_functions(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for i in () if file.is_hip else tokens.find(*_NAMES):
        if tokens.spell(range(i - 2, i)) != ["std", "::"]:
            continue
        if file.is_reached(i) and (file.is_device(i) is not False or tokens[i - 3] == "using"):
            yield Need("std_device_functions", i, "units")


@rule(*_CHECKED, cuda_only=True)
def checked_access(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for member, container in () if file.is_hip else _CHECKED.items():
        if container in tokens or file.neighbours.sees(f"header:{container}"):
            calls = (i for i in tokens.find(member) if tokens[i - 1] in (".", "->") and tokens[i + 1] == "(")
            use = next((i for i in calls if file.is_reached(i) and file.is_device(i) is not False), None)
            yield from [Need("std_checks", use, "units")] if use is not None else ()
