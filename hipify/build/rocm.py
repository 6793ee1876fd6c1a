"""Finds an installed ROCm, in any of the layouts that it comes in."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hipify.errors import HipifyError

_VERSION_HEADER = "include/hip/hip_version.h"
_HOW_TO_GET = (
    "Install ROCm from AMD, or your distribution's hipcc and libamdhip64-dev, and name its folder with "
    "--rocm-path or ROCM_PATH. To compile with no AMD GPU, scripts/rocm-sdk in hipify's repository "
    "makes a small ROCm on Debian."
)


@dataclass(frozen=True)
class Rocm:
    prefix: Path
    hip_version: tuple[int, int, int]

    @property
    def include_dir(self) -> Path:
        return self.prefix / "include"

    @property
    def is_system_wide(self) -> bool:
        """Whether compilers search this ROCm's headers and libraries without being told."""
        return self.prefix == Path("/usr")

    def library_dir(self) -> Path | None:
        found = self._first("lib/libamdhip64.so", "lib64/libamdhip64.so", "lib/*-linux-*/libamdhip64.so")
        return found.parent if found else None

    def is_for_compiling_only(self) -> bool:
        """Whether the libraries that its own libraries need are missing."""
        folder = self.library_dir()
        return folder is not None and not (folder / "libhsa-runtime64.so.1").exists()

    def device_libraries(self) -> Path | None:
        """The folder of the bitcode that device code is linked with."""
        if folder := os.environ.get("HIP_DEVICE_LIB_PATH"):
            return Path(folder).absolute()
        parents = ("", "lib/", "lib/*-linux-*/", "lib/llvm*/lib/clang/*/", "lib/llvm*/lib/clang/*/lib/")
        return self._first(*(f"{parent}amdgcn/bitcode" for parent in parents))

    def clang(self) -> Path | None:
        """The clang that belongs to this ROCm; another one may not read its bitcode."""
        if folder := os.environ.get("HIP_CLANG_PATH"):
            if not Path(folder, "clang++").exists():
                raise HipifyError(f"{folder}: HIP_CLANG_PATH names a folder with no clang++")
            return Path(folder, "clang++").absolute()
        if own := self._first("llvm/bin/clang++", "lib/llvm/bin/clang++"):
            return own
        # Debian keeps the bitcode inside the LLVM that it was made with.
        for parent in (self.device_libraries() or Path()).parents:
            if parent.name.startswith("llvm") and (parent / "bin/clang++").exists():
                return parent / "bin/clang++"
        return None if self.is_system_wide else self._first("bin/clang++")

    def hipcc(self) -> Path | None:
        return self._first("bin/hipcc")

    def _first(self, *patterns: str) -> Path | None:
        for pattern in patterns:
            for path in sorted(self.prefix.glob(pattern), reverse=True):
                if path.exists():
                    return path
        return None


def find_rocm(prefix: Path | None = None) -> Rocm:
    """The ROCm in `prefix`, else in ROCM_PATH, else the first in the usual places."""
    named = prefix or os.environ.get("ROCM_PATH")
    if named:
        if rocm := _rocm_in(Path(named)):
            return rocm
        origin = "--rocm-path" if prefix else "ROCM_PATH"
        raise HipifyError(f"{named}: {origin} names no ROCm: there is no {_VERSION_HEADER}. {_HOW_TO_GET}")
    for candidate in _usual_prefixes():
        if rocm := _rocm_in(candidate):
            return rocm
    raise HipifyError(f"no ROCm was found. {_HOW_TO_GET}")


def _usual_prefixes(system: Path = Path("/")) -> Iterator[Path]:
    if hipcc := shutil.which("hipcc"):
        yield Path(hipcc).resolve().parent.parent
    yield system / "opt/rocm"
    yield from sorted(system.glob("opt/rocm-*"), key=lambda path: _numbers(path.name), reverse=True)
    if conda := os.environ.get("CONDA_PREFIX"):
        yield Path(conda)
    yield system / "usr"


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def _rocm_in(prefix: Path) -> Rocm | None:
    try:
        header = (prefix / _VERSION_HEADER).read_text(errors="replace")
    except OSError:
        return None
    parts = dict(re.findall(r"#\s*define\s+HIP_VERSION_(MAJOR|MINOR|PATCH)\s+(\d+)", header))
    if len(parts) < 3:
        return None
    return Rocm(prefix.resolve(), (int(parts["MAJOR"]), int(parts["MINOR"]), int(parts["PATCH"])))
