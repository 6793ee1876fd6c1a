"""Flags that are polled while a kernel runs, in memory that AMD GPUs do not keep coherent."""

from __future__ import annotations

from collections.abc import Iterator

from hipify.rules.base import Code, Fact, Result, Severity, rule, survey
from hipify.rules.context import File, Source

COARSE_GRAINED_FLAG = Code(
    "HIP702",
    "coarse-grained-flag",
    Severity.WARNING,
    summary="A flag is polled in memory that is not fine-grained",
    explanation="On AMD GPUs, a running kernel exchanges data with the host or another GPU only through "
    "fine-grained memory. Device memory from hipMalloc is coarse-grained, and so is pinned host memory "
    "whose flags are only Portable or WriteCombined: a write may stay unseen until the kernel ends, "
    "so the wait can last forever.",
    remedy="On AMD, allocate the flag and the data that it guards with hipExtMallocWithFlags(..., "
    "hipDeviceMallocFinegrained). GPUs that are joined by PCIe also need HSA_FORCE_FINE_GRAIN_PCIE=1.",
)

_EXPORTS = ("cudaIpcGetMemHandle", "cuIpcGetMemHandle")
_ENABLES_PEERS = ("cudaDeviceEnablePeerAccess", "cuCtxEnablePeerAccess")
_FINE_GRAINED = ("hipDeviceMallocFinegrained", "hipDeviceMallocUncached")
_PINS = ("cudaHostAlloc", "cudaMallocHost", "cuMemHostAlloc")
_INCOHERENT_FLAGS = ("cudaHostAllocPortable", "cudaHostAllocWriteCombined", "CU_MEMHOSTALLOC_PORTABLE")


@survey(*_EXPORTS, *_ENABLES_PEERS, *_FINE_GRAINED, *_INCOHERENT_FLAGS)
def shared_memory(source: Source) -> Iterator[Fact]:
    tokens = source.tokens
    for key, words in (
        ("shares-with-peers", _EXPORTS + _ENABLES_PEERS),
        ("allocates-fine-grained", _FINE_GRAINED),
        ("may-pin-incoherently", _INCOHERENT_FLAGS),
    ):
        if any(source.is_reached(i) and not source.declarations.at(i) for i in tokens.find(*words)):
            yield key, ""


@rule(
    "volatile",
    "__volatile__",
    "atomicAdd_system",
    "atomicCAS_system",
    "atomicOr_system",
    "cudaMemcpyAsync",
    *_PINS,
)
def polled_flags(file: File) -> Iterator[Result]:
    if not ("while" in file.tokens or "for" in file.tokens):
        return
    anywhere = file.neighbours.anywhere
    copies = "cudaMemcpyAsync" in file.tokens and "while" in file.tokens and "<<<" in file.tokens
    if copies or anywhere("shares-with-peers") or anywhere("may-pin-incoherently"):
        from hipify.rules.processes._flag_memory import incoherent_waits

        for i, message, remedy in incoherent_waits(file):
            yield file.finding(COARSE_GRAINED_FLAG, i, message, remedy=remedy)
