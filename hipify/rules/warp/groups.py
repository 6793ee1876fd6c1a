"""Cooperative groups: the tables rename the namespace; this spares ported code and checks tile sizes."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Code, Fact, Result, Severity, rule, survey
from hipify.rules.context import File, Source

WIDE_TILE = Code(
    "HIP305",
    "wide-tile",
    Severity.ERROR,
    summary="A tile is wider than a wavefront",
    explanation="AMD GPUs have no barrier for part of a block, so a tile must lie within one wavefront. "
    "A tile of 64 threads works on 64-lane GPUs and traps on 32-lane ones, which is a warning. A larger "
    "one does not compile.",
    remedy="Use tiles of 32 threads, and combine their results through shared memory.",
)


@survey()
def own_port(source: Source) -> Iterator[Fact]:
    for directive in source.tokens.directives if "hip_cooperative_groups.h" in source.tokens.text else ():
        if "hip_cooperative_groups.h" in source.tokens[directive.body.start] and directive.name == "include":
            yield "warp.hip-groups", ""


@rule("cooperative_groups")
def ported_namespace(file: File) -> Iterator[Result]:
    """A project that includes HIP's header has made its code work with HIP's types."""
    if file.is_hip or file.facts("warp.hip-groups"):
        yield from (file.replace(i, file.tokens[i]) for i in file.tokens.find("cooperative_groups"))


@rule("tiled_partition")
def tile_sizes(file: File) -> Iterator[Result]:
    tokens = file.tokens
    for i in tokens.find("tiled_partition"):
        close = tokens.template_partner(i + 1) if tokens[i + 1] == "<" else None
        size = file.constant(range(i + 2, close)) if close and not file.is_amd_only(i) else None
        if size == 64:
            message = "a tile of 64 threads traps on GPUs with 32-lane wavefronts"
            yield file.finding(WIDE_TILE, i, message, severity=Severity.WARNING)
        elif isinstance(size, int) and size > 64:
            yield file.finding(WIDE_TILE, i, f"a tile of {size} threads spans several wavefronts")
