"""Which NCCL version the RCCL of each ROCm release implements."""

# From RCCL's changelog and its version.mk at each release's tag. Oldest first.
_NCCL_BY_ROCM: dict[tuple[int, int], tuple[int, int, int]] = {
    (5, 0): (2, 10, 3),
    (5, 1): (2, 11, 4),
    (5, 3): (2, 12, 10),
    (5, 4): (2, 13, 4),
    (5, 5): (2, 15, 5),
    (5, 6): (2, 16, 2),
    (5, 7): (2, 17, 1),
    (6, 0): (2, 18, 3),
    (6, 1): (2, 18, 6),
    (6, 2): (2, 20, 5),
    (6, 3): (2, 21, 5),
    (6, 4): (2, 22, 3),
    (7, 0): (2, 26, 6),
    (7, 1): (2, 27, 7),
    (7, 11): (2, 28, 3),
}


def nccl_version(rocm: tuple[int, int]) -> tuple[int, int, int]:
    """The NCCL version in that ROCm release; for one that is not listed, in the nearest older one."""
    shipped = [nccl for release, nccl in _NCCL_BY_ROCM.items() if release <= rocm]
    return shipped[-1] if shipped else min(_NCCL_BY_ROCM.values())
