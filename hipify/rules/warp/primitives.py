"""Points shuffles, votes, matches, reductions and `warpSize` at the support header for the file's mode."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Code, Need, Result, Severity, rule
from hipify.rules.context import File
from hipify.rules.warp import words
from hipify.rules.warp.choice import is_builtin

MIXED_WIDTHS = Code(
    "HIP302",
    "mixed-warp-widths",
    Severity.WARNING,
    summary="Code with 32-lane warps meets code that uses the hardware's width",
    explanation="Translated code gets warps of 32 lanes, while the project's own AMD code is left alone and "
    "may see 64. Lane numbers, masks and launch sizes that pass between the two will disagree.",
    remedy="Pass --warp native, or make the AMD code use 32 lanes too.",
)


def support_header(file: File) -> str:
    return "warp_native" if file.warp == "native" else "warp32"


def _stands_in_for_sync(file: File, i: int) -> bool:
    """`#define SHFL(mask, x, lane) __shfl(x, lane)` for AMD, where NVIDIA's SHFL is `__shfl_sync`.

    Such a macro only drops the mask, and its callers are CUDA code with 32 lanes.
    """
    tokens = file.tokens
    macro = tokens.macro(tokens.directive_at(i))
    if macro is None or tokens[i] not in words.LEGACY_SHUFFLES:
        return False
    twins = (tokens.macro(tokens.directive_at(at)) for at in tokens.find(f"{tokens[i]}_sync"))
    return any(twin and twin != macro and tokens[twin.name] == tokens[macro.name] for twin in twins)


class _Roles:
    """What the related files do with each primitive, inside their AMD branches and outside."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._roles = set(file.facts("warp.roles"))

    def _on_amd(self, name: str, role: str) -> bool:
        return (name, role, True) in self._roles

    def _overloaded(self, name: str) -> bool:
        return self._on_amd(name, "overloads") or (name, "overloads", False) in self._roles

    def is_renamed(self, i: int) -> bool:
        return self._is_renamed_when_native(i) if self._file.warp == "native" else self._is_renamed_when_32(i)

    def _is_renamed_when_native(self, i: int) -> bool:
        name = self._file.tokens[i]
        if name in words.LEGACY_SHUFFLES:
            # The overloads that CUDA's code needs for its class types are missing for the AMD branch's call.
            return (
                self._overloaded(f"{name}_sync")
                and not self._overloaded(name)
                and not self._on_amd(name, "defines")
            )
        if name in words.LEGACY or self._on_amd(name, "defines"):
            return False
        # Both spellings mean the same here, but overloads and their callers must agree on one.
        return not self._file.is_amd_only(i) or self._overloaded(name)

    def _is_renamed_when_32(self, i: int) -> bool:
        file, name = self._file, self._file.tokens[i]
        if file.is_amd_only(i):
            return _stands_in_for_sync(file, i)
        # An overload that the AMD branches call belongs to them, body and all.
        function = file.function_at(i)
        in_overload = file.declarations.at(i) is not None or (function is not None and function.name == name)
        return not (in_overload and name in words.LEGACY and self._on_amd(name, "calls"))


@rule(*words.PRIMITIVES)
def primitives(file: File) -> Iterator[Result]:
    tokens, roles = file.tokens, _Roles(file)
    for i in tokens.find(*words.PRIMITIVES):
        is_pasted = "##" in (tokens[i - 1], tokens[i + 1])
        if not (file.is_hip or is_pasted) and is_builtin(file.source, i) and roles.is_renamed(i):
            yield file.replace(i, words.supplied_name(tokens[i]))
            yield Need(support_header(file), i)
        elif not is_pasted:
            # Claims the token, so that the tables do not rename it.
            yield file.replace(i, tokens[i])


def is_builtin_width(file: File, i: int) -> bool:
    """Is this `warpSize` the device's variable?"""
    tokens = file.tokens
    if (
        tokens[i - 1] in (".", "->", "##", "#")
        or tokens[i + 1] in ("(", "##", "=")
        or file.declarations.at(i)
    ):
        return False
    if any(found.scope == "global" and found.is_reached for found in file.ownership.declared("warpSize")):
        return False
    directive = tokens.directive_at(i)
    if directive and directive.name != "define":
        return False
    return file.is_cuda and file.is_toolkit(i)


@rule("warpSize")
def warp_size(file: File) -> Iterator[Result]:
    for i in file.tokens.find("warpSize") if file.warp != "native" else ():
        if not file.is_amd_only(i) and is_builtin_width(file, i):
            yield file.replace(i, "HIPIFY_WARP_SIZE")
            yield Need("warp32", i)


@rule(*words.PRIMITIVES, "warpSize")
def mixed_widths(file: File) -> Iterator[Result]:
    reasons = file.neighbours.facts("warp.chooses") if file.warp != "native" else []
    for i in file.tokens.find(*words.PRIMITIVES, "warpSize") if reasons else ():
        is_translated = file.is_reached(i) and not file.is_amd_only(i) and is_builtin(file.source, i)
        if is_translated and file.tokens[i] != "__syncwarp":
            yield file.finding(MIXED_WIDTHS, i, f"warps have 32 lanes here, but {': '.join(min(reasons))}")
            return
