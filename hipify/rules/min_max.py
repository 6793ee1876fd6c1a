"""Gives files that nvcc compiles the global `min` and `max` that nvcc gives them."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Need, Result, rule
from hipify.rules.context import File

_NAMES = ("min", "max", "umin", "umax", "llmin", "llmax", "ullmin", "ullmax")
_PREFERRED = "HIPIFY_PREFERRED"


def _may_be_global(file: File, i: int) -> bool:
    tokens = file.tokens
    if tokens[i - 1] == "::":
        qualifier = tokens[i - 2]
        is_scope = qualifier in (">", ">>") or (qualifier.isidentifier() and tokens.touches(i - 2))
        return not is_scope
    return tokens[i - 1] not in (".", "->", "define")


def _template_head_end(file: File, i: int) -> int | None:
    """The `>` of `template <...>`, if token i names a function template that is being declared."""
    tokens = file.tokens
    start = file.scopes.statement_start(i)
    close = tokens.template_partner(start + 1) if tokens[start] == "template" else None
    is_specialisation = close == start + 2
    return None if close is None or close > i or is_specialisation else close


def _competes_with_hip(file: File, i: int, scope: str) -> bool:
    """HIP's own templates are global; a namespace's meet them through `using`."""
    if scope == "namespace":
        owners = [around.name for around in file.scopes.around(i) if around.name]
        return any(file.neighbours.sees(f"using:{owner}") for owner in owners)
    return scope == "global"


@rule(*_NAMES, cuda_only=True)
def min_max(file: File) -> Iterator[Result]:
    tokens = file.tokens
    is_needed = False
    for i in tokens.find(*_NAMES):
        if not _may_be_global(file, i) or file.is_amd_only(i) or not file.is_reached(i):
            continue
        arguments = tokens.arguments(i + 1) if tokens[i + 1] == "(" else None
        is_brought_in = tokens[i - 1] == "::" and tokens[i - 2] == "using"
        if not is_brought_in and (arguments is None or len(arguments) != 2):
            continue
        declared = file.declarations.at(i)
        if declared is None:
            yield from () if is_needed else [Need("min_max", i)]
            is_needed = True
        elif declared.kind == "function" and _competes_with_hip(file, i, declared.scope):
            # Unmarked, it would redefine HIP's template or tie with it.
            close = _template_head_end(file, i)
            if close is not None and tokens[close + 1] != _PREFERRED:
                yield file.after(close, f" {_PREFERRED}")
                yield Need("min_max", i)
