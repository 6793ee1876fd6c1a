"""Says from which ROCm release a name exists, and whether the installed headers can prove it."""

from __future__ import annotations

from .model import Api, Entry, resolve
from .vendors import Rocm, version

# The release in which hipBLAS and hipBLASLt took cuBLAS's types, and hipDeviceProp_t CUDA's fields.
ALIGNED_WITH_CUDA = "6.0"


def availability(rocm: Rocm, target: str) -> Entry | None:
    """`since` is the oldest release in which the name was seen. None if no release has the name."""
    listed = [release for release, names in rocm.published.items() if target in names]
    first = listed[0] if listed and listed[0] != rocm.oldest_release else None
    if target not in rocm.api:
        return {"since": first, "unproven": True} if listed else None
    header = rocm.api[target].header
    is_old = target in rocm.oldest
    since = first if listed and version(listed[0]) < version(rocm.release) else rocm.release
    if header.startswith("hipblas/") and _parameters(rocm.plain, target) != _parameters(rocm.api, target):
        is_unchanged = _parameters(rocm.oldest, target) == _parameters(rocm.api, target)
        return {
            "since": None if is_unchanged else ALIGNED_WITH_CUDA if is_old else since,
            "support": "hipblas_types",
        }
    # No older copy of these two is at hand, so their names cannot be dated one by one.
    if header.startswith("hipblaslt"):
        return {"since": ALIGNED_WITH_CUDA}
    return {} if is_old or header.startswith("miopen/") else {"since": since}


def _parameters(api: Api, name: str) -> list[tuple[str, bool]]:
    found = resolve(api, name)
    signatures = found.signatures if found else []
    types = [parameter.type for signature in signatures for parameter in signature.parameters]
    return [(each.spelling, bool(each.inner and each.inner.kind == "record")) for each in types]
