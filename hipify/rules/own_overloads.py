"""Keeps in force the overloads that a project writes because CUDA lacks them, where HIP has them."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File

_MARK = "HIPIFY_PREFERRED"
_OPERATIONS = ("Add", "Sub", "Min", "Max", "Exch", "CAS", "And", "Or", "Xor")
_WIDER_IN_HIP = (*(f"atomic{name}{scope}" for name in _OPERATIONS for scope in ("", "_system")), "__ldg")


def prefer(file: File, end_of_parameters: int) -> Iterator[Result]:
    if file.tokens[end_of_parameters + 1] != _MARK:
        yield from (file.after(end_of_parameters, f" {_MARK}"), Need("preferred", end_of_parameters))


@rule(*_WIDER_IN_HIP)
def own_overloads(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for i in tokens.find(*_WIDER_IN_HIP):
        found, close = file.declarations.at(i), tokens.partner(i + 1)
        is_global_function = found is not None and (found.kind, found.scope) == ("function", "global")
        if close and is_global_function and file.is_reached(i) and not file.is_amd_only(i):
            # A template already loses to HIP's overload without clashing, as it does to CUDA's.
            is_template = tokens[file.scopes.statement_start(i)] == "template"
            yield from () if is_template else prefer(file, close + (tokens[close + 1] == "noexcept"))
