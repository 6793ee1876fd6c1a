"""Commands for HIP's NVIDIA platform, where HIP's headers forward to CUDA and nvcc compiles."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from hipify.build.files import PRIVATE_FOLDER, render, write_if_changed
from hipify.build.rocm import Rocm
from hipify.build.targets import Language, Settings
from hipify.build.toolchain import Toolchain, compile_flags, library_flags, refuse_characters
from hipify.errors import HipifyError

_LIBRARIES = {"amdhip64": "cuda", "hiprtc": "nvrtc", "rccl": "nccl"}
_LANGUAGES = {Language.HIP: "cu", Language.CXX: "c++", Language.C: "c"}
# nvcc runs its steps through a shell, with every argument in double quotes.
_EXPANDED_BY_SHELL = "$`\\"


class NvidiaToolchain(Toolchain):
    platform = "nvidia"
    uses_shell = True

    def __init__(self, rocm: Rocm, architectures: Sequence[str] = ()) -> None:
        self.rocm = rocm
        self.architectures = tuple(architectures)
        for name in self.architectures:
            if not re.fullmatch(r"sm_\d+[af]?", name):
                raise HipifyError(f"{name}: not an NVIDIA GPU architecture, such as sm_80 or sm_90")
        if not (rocm.include_dir / "hip/nvidia_detail").is_dir():
            raise HipifyError(
                f"{rocm.prefix}: this ROCm lacks HIP's NVIDIA headers (include/hip/nvidia_detail). Install "
                "AMD's hip-runtime-nvidia, or use the ROCm 5.7 that scripts/rocm-sdk makes."
            )
        self.compiler = _find_nvcc()
        self.cuda_version = _cuda_version(self.compiler)
        if self.cuda_version >= (13, 0) and rocm.hip_version < (7, 0, 0):
            raise HipifyError(
                f"{self.compiler}: CUDA 13 dropped names that the headers of HIP {rocm.hip_version[0]} use. "
                "Name an older CUDA with CUDA_PATH."
            )
        cuda = self.compiler.resolve().parent.parent
        folders = [cuda / "lib64", *sorted(cuda.glob("targets/*/lib"))]
        candidates = [*folders, *(folder / "stubs" for folder in folders), rocm.prefix / "lib"]
        self.library_dirs = tuple(folder for folder in candidates if folder.is_dir())

    def describe(self) -> str:
        hip, cuda = (".".join(map(str, v[:2])) for v in (self.rocm.hip_version, self.cuda_version))
        gpus = ", ".join(self.architectures) or "nvcc's default GPU"
        return f"HIP {hip} in {self.rocm.prefix} over CUDA {cuda}, for {gpus}"

    def prepare(self, build_dir: Path) -> Settings:
        # ROCm's whole include folder would put rocThrust and RCCL in front of CUDA's Thrust and NCCL.
        folder = build_dir / PRIVATE_FOLDER / "include"
        write_if_changed(folder / "rccl/rccl.h", render("rccl.h.j2"))
        for link in folder.glob("hip*"):
            link.unlink()
        for portable in self.rocm.include_dir.glob("hip*"):
            (folder / portable.name).symlink_to(portable)
        self.check_path(folder)
        return Settings(flags=("-isystem", str(folder)))

    def compile_command(self, language: Language, settings: Settings, *, relocatable: bool) -> list[str]:
        flags = compile_flags(language, settings)
        refuse_characters([*flags, *settings.defines], _EXPANDED_BY_SHELL, "nvcc")
        for folder in settings.include_dirs:
            self.check_path(folder)
        words = [*self._driver(), "-x", _LANGUAGES[language]]
        if language is Language.HIP:
            # Like clang, let device code call constexpr functions and hold lambdas of its own.
            words += [*self._device_flags(relocatable), "--expt-relaxed-constexpr", "--extended-lambda"]
        defines = [f"-D{_escape_commas(define)}" for define in settings.defines]
        return [*words, "-D__HIP_PLATFORM_NVIDIA__", *defines, *flags]

    def link_command(self, settings: Settings, *, relocatable: bool) -> tuple[list[str], list[str]]:
        after = [*library_flags(settings), *(f"-L{folder}" for folder in self.library_dirs)]
        after += settings.link_flags
        refuse_characters(after, _EXPANDED_BY_SHELL, "nvcc")
        # HIP's module and context calls forward to CUDA's driver library.
        if self.has_library("cuda", settings):
            after.append("-lcuda")
        return [*self._driver(), *self._device_flags(relocatable)], after

    def linker_option(self, *words: str) -> list[str]:
        # These words, unlike others, nvcc gives to the shell without quotes.
        return ["-Xlinker", ",".join(f'"{word}"' for word in words)]

    def library_name(self, rocm_name: str) -> str:
        return _LIBRARIES.get(rocm_name, rocm_name)

    def check_path(self, path: Path | str) -> None:
        refuse_characters([path], _EXPANDED_BY_SHELL + "\"',", "nvcc")

    def _driver(self) -> list[str]:
        return [str(self.compiler), "-forward-unknown-to-host-compiler"]

    def _device_flags(self, relocatable: bool) -> list[str]:
        flags = []
        for name in self.architectures:
            virtual = name.replace("sm_", "compute_")
            flags.append(f"-gencode=arch={virtual},code=[{name},{virtual}]")
        return [*flags, "-rdc=true"] if relocatable else flags


def _escape_commas(define: str) -> str:
    """Outside a string, nvcc takes a comma for the start of another definition."""
    return re.sub(r'("[^"]*")|,', lambda found: found[1] or r"\,", define)


def _find_nvcc() -> Path:
    for variable in ("CUDA_PATH", "CUDA_HOME"):
        if prefix := os.environ.get(variable):
            nvcc = Path(prefix, "bin/nvcc").absolute()
            if not nvcc.exists():
                raise HipifyError(f"{prefix}: {variable} names no CUDA toolkit: there is no bin/nvcc")
            return nvcc
    if found := shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin"):
        return Path(found).absolute()
    raise HipifyError("no nvcc was found. Install the CUDA toolkit, and name its folder with CUDA_PATH.")


def _cuda_version(nvcc: Path) -> tuple[int, int]:
    try:
        output = subprocess.run([nvcc, "--version"], capture_output=True, text=True, check=False).stdout
    except OSError as error:
        raise HipifyError(f"{nvcc}: {error.strerror}") from None
    if found := re.search(r"release (\d+)\.(\d+)", output):
        return int(found[1]), int(found[2])
    raise HipifyError(f"{nvcc}: does not say which CUDA release it is")
