"""Cooperative groups: the tables rename the namespace; this spares code that is already ported."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Fact, Result, rule, survey
from hipify.rules.context import File, Source

_BEYOND_HIP = (
    "reduce",
    "inclusive_scan",
    "exclusive_scan",
    "labeled_partition",
    "binary_partition",
    "memcpy_async",
    "invoke_one",
    "invoke_one_broadcast",
)


@survey()
def own_port(source: Source) -> Iterator[Fact]:
    for directive in source.tokens.directives if "hip_cooperative_groups.h" in source.tokens.text else ():
        if "hip_cooperative_groups.h" in source.tokens[directive.body.start] and directive.name == "include":
            yield "warp.hip-groups", ""


@survey("cooperative_groups", "cg")
def demands(source: Source) -> Iterator[Fact]:
    tokens = source.tokens
    used = (i for i in tokens.find(*_BEYOND_HIP) if tokens[i - 2] in ("cooperative_groups", "cg"))
    if any(source.is_reached(i) for i in used):
        yield "warp.beyond-hip-groups", ""
    reopened = (i for i in tokens.find("cooperative_groups") if tokens[i + 1] == "{")
    if any(source.is_amd_only(i) for i in reopened):
        yield "warp.extends-hip-groups", ""


@rule()
def ported_namespace(file: File) -> Iterator[Result]:
    """A project that includes HIP's header, and makes do with it, keeps HIP's namespace."""
    makes_do = file.facts("warp.extends-hip-groups") or not file.facts("warp.beyond-hip-groups")
    if file.is_hip or (makes_do and file.facts("warp.hip-groups")):
        aliases = (alias for alias, target in file.lookup.aliases.items() if target == "cooperative_groups")
        # Claims the tokens, so that the tables do not rename them.
        yield from (file.replace(i, file.tokens[i]) for i in file.tokens.find("cooperative_groups", *aliases))
