"""Adds the headers that nvcc reads before the first line of a file."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Fact, Need, Result, rule, survey
from hipify.rules.context import File, Source
from hipify.source.directives import INCLUDES
from hipify.source.encoding import as_path

_RUNTIME = "hip/hip_runtime.h"
_KERNEL_WORDS = ("__global__", "<<<", "threadIdx", "blockIdx", "__syncthreads", "__shared__")
# What CUDA's runtime header brings in and HIP's does not, on every release.
_STANDARD_HEADERS = {
    **dict.fromkeys(("memcpy", "memset", "memcmp", "memmove", "strlen", "strcmp", "strncmp"), "string.h"),
    **dict.fromkeys(("strcpy", "strncpy", "strcat", "strchr", "strrchr", "strstr", "strtok"), "string.h"),
    **dict.fromkeys(("time_t", "clock_t", "CLOCKS_PER_SEC", "clock_gettime"), "time.h"),
    **dict.fromkeys(("INT_MAX", "INT_MIN", "UINT_MAX", "LONG_MAX", "LLONG_MAX", "ULLONG_MAX"), "limits.h"),
    **dict.fromkeys(("CHAR_BIT", "SHRT_MAX", "UCHAR_MAX", "USHRT_MAX", "ULONG_MAX", "PATH_MAX"), "limits.h"),
    **dict.fromkeys(("isalpha", "isdigit", "isspace", "tolower", "toupper"), "ctype.h"),
    "assert": "assert.h",
}


@survey(*_KERNEL_WORDS)
def kernel_code(source: Source) -> Iterator[Fact]:
    """A `.cpp` or `.h` with kernels in it is compiled by nvcc whatever its name."""
    tokens = source.tokens
    for i in tokens.find(*_KERNEL_WORDS):
        if tokens[i - 1] not in ("define", "ifndef", "ifdef", ".") and not source.is_amd_only(i):
            yield "kernel-code", ""
            return


def _opens_with_runtime(file: File) -> bool:
    """Only system headers may come first: a macro or declaration could break HIP's header, or need it."""
    tokens, expected = file.tokens, 0
    for directive in tokens.directives:
        is_taken = not file.reach.at(directive.first).is_nvidia_only
        if is_taken and (
            directive.first != expected or (directive.name == "define" and not _is_guard(file, expected))
        ):
            return False
        expected = directive.stop
        if is_taken and directive.name in INCLUDES:
            included = file.neighbours.included(as_path(tokens[directive.body.start]))
            entry = file.tables.header(included.spelling) if included.kind == "toolkit" else None
            if (entry.hip if entry else included.spelling) == _RUNTIME:
                return file.reach.at(directive.first).is_certain
            if included.kind not in ("system", "toolkit", "support"):
                return False
    return False


def _is_guard(file: File, define: int) -> bool:
    return define == 3 and file.tokens[1] == "ifndef" and file.tokens[2] == file.tokens[5]


def _uses_runtime_unconditionally(file: File) -> bool:
    tokens, tables = file.tokens, file.tables
    names = [
        name for name in file.source.watched if (entry := tables.get(name)) and entry.library == "runtime"
    ]
    return any(
        not file.reach.at(i).is_conditional and not tokens.directive_at(i) and file.is_toolkit(i)
        for i in tokens.find(*names, "__global__", "__device__", "<<<")
        if not file.ownership.declared(tokens[i])
    )


@rule()
def runtime_header(file: File) -> Iterator[Result]:
    neighbours = file.neighbours
    if file.path.lower().endswith(".cu"):
        first = next((i for i in range(len(file.tokens)) if not file.pragmas.is_fenced(i)), None)
        if first is not None and not _opens_with_runtime(file):
            yield Need(f"<{_RUNTIME}>")
    elif neighbours.is_unit and not file.is_hip and not neighbours.reaches(f"header:{_RUNTIME}"):
        has_api = neighbours.reaches("toolkit-header") or neighbours.reaches("header:hip/hip_runtime_api.h")
        has_kernels = any(path == file.path for path, _ in neighbours.facts("kernel-code"))
        if (
            has_kernels or not (has_api or neighbours.reaches("missing-header"))
        ) and _uses_runtime_unconditionally(file):
            yield Need(f"<{_RUNTIME}>")


@rule(*_STANDARD_HEADERS, cuda_only=True)
def standard_headers(file: File) -> Iterator[Result]:
    tokens, neighbours = file.tokens, file.neighbours
    for name in tokens.positions.keys() & _STANDARD_HEADERS.keys():
        header = _STANDARD_HEADERS[name]
        spellings = (header, "c" + header.removesuffix(".h"))
        sees = neighbours.reaches if neighbours.is_unit else neighbours.sees
        if not any(sees(f"header:{spelling}") for spelling in spellings) and neighbours.is_unit:
            uses = [i for i in tokens.find(name) if tokens[i - 1] not in (".", "->") and file.is_reached(i)]
            yield from [Need(f"<{header}>", uses[0])] if uses and not file.declarations.of(name) else ()
