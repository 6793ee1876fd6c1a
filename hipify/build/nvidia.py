"""Commands for HIP's NVIDIA platform, where HIP's headers forward to CUDA and nvcc compiles."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from hipify.build.cuda import CudaToolchain, check_architectures
from hipify.build.files import PRIVATE_FOLDER, render, write_if_changed
from hipify.build.rocm import Rocm
from hipify.build.targets import Settings
from hipify.errors import HipifyError

# Here hipBLAS and its kin are libraries of their own, which forward to NVIDIA's.
_REPLACED_LIBRARIES = ("amdhip64", "hiprtc", "rccl")


class NvidiaToolchain(CudaToolchain):
    def __init__(self, rocm: Rocm, architectures: Sequence[str] = ()) -> None:
        self.rocm = rocm
        check_architectures(architectures)
        if not (rocm.include_dir / "hip/nvidia_detail").is_dir():
            raise HipifyError(
                f"{rocm.prefix}: this ROCm lacks HIP's NVIDIA headers (include/hip/nvidia_detail). Install "
                "AMD's hip-runtime-nvidia, or use the ROCm 5.7 that scripts/rocm-sdk makes."
            )
        super().__init__(architectures)
        if self.cuda_version >= (13, 0) and rocm.hip_version < (7, 0, 0):
            raise HipifyError(
                f"{self.compiler}: CUDA 13 dropped names that the headers of HIP {rocm.hip_version[0]} use. "
                "Name an older CUDA with CUDA_PATH."
            )
        self.library_dirs += tuple(filter(Path.is_dir, [rocm.prefix / "lib"]))

    def describe(self) -> str:
        major, minor, _ = self.rocm.hip_version
        return f"HIP {major}.{minor} in {self.rocm.prefix} over {super().describe()}"

    def prepare(self, build_dir: Path) -> Settings:
        # ROCm's whole include folder would put rocThrust and RCCL in front of CUDA's Thrust and NCCL.
        folder = build_dir / PRIVATE_FOLDER / "include"
        write_if_changed(folder / "rccl/rccl.h", render("rccl.h.j2"))
        for link in folder.glob("hip*"):
            link.unlink()
        for portable in self.rocm.include_dir.glob("hip*"):
            (folder / portable.name).symlink_to(portable)
        self.check_path(folder)
        return Settings(
            defines=("__HIP_PLATFORM_NVIDIA__",),
            flags=("-isystem", str(folder)),
            # Like clang, let device code call constexpr functions and hold lambdas of its own.
            hip_flags=("--expt-relaxed-constexpr", "--extended-lambda"),
        )

    def library_name(self, rocm_name: str) -> str:
        return super().library_name(rocm_name) if rocm_name in _REPLACED_LIBRARIES else rocm_name
