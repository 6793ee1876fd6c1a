"""`std::printf` and `std::clock` in device code, which HIP declares only in the global namespace."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File

_NAMES = ("printf", "clock")


@rule(*_NAMES, cuda_only=True)
def std_device_functions(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for i in () if file.is_hip else tokens.find(*_NAMES):
        if tokens.spell(range(i - 2, i)) != ["std", "::"]:
            continue
        if file.is_reached(i) and (file.is_device(i) is not False or tokens[i - 3] == "using"):
            yield Need("std_device_functions", i, "units")
