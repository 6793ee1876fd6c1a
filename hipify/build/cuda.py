"""Commands for nvcc."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from hipify.build.targets import Language, Settings
from hipify.build.toolchain import Toolchain, compile_flags, library_flags, refuse_characters
from hipify.errors import HipifyError
from hipify.tables.build import load_build_table

_LANGUAGES = {Language.HIP: "cu", Language.CXX: "c++", Language.C: "c"}
# nvcc runs its steps through a shell, with every argument in double quotes.
_EXPANDED_BY_SHELL = "$`\\"


class CudaToolchain(Toolchain):
    """Compiles CUDA sources as they are."""

    platform = "nvidia"
    uses_shell = True

    def __init__(self, architectures: Sequence[str] = ()) -> None:
        self.architectures = check_architectures(architectures)
        self.compiler = find_nvcc()
        self.cuda_version = _cuda_version(self.compiler)
        self.prefix = cuda = _toolkit_of(self.compiler)
        folders = [cuda / "lib64", *sorted(cuda.glob("targets/*/lib"))]
        candidates = [*folders, *(folder / "stubs" for folder in folders)]
        self.library_dirs = tuple(folder for folder in candidates if folder.is_dir())

    def describe(self) -> str:
        gpus = ", ".join(self.architectures) or "nvcc's default GPU"
        return f"CUDA {self.cuda_version[0]}.{self.cuda_version[1]}, for {gpus}"

    def compile_command(self, language: Language, settings: Settings, *, relocatable: bool) -> list[str]:
        flags = compile_flags(language, settings)
        refuse_characters([*flags, *settings.defines], _EXPANDED_BY_SHELL, "nvcc")
        for folder in settings.include_dirs:
            self.check_path(folder)
        words = [*self._driver(), "-x", _LANGUAGES[language]]
        if language is Language.HIP:
            words += self._device_flags(relocatable)
        return [*words, *(f"-D{_escape_commas(define)}" for define in settings.defines), *flags]

    def link_command(self, settings: Settings, *, relocatable: bool) -> tuple[list[str], list[str]]:
        after = [*library_flags(settings), *(f"-L{folder}" for folder in self.library_dirs)]
        refuse_characters(after, _EXPANDED_BY_SHELL, "nvcc")
        after += settings.link_flags
        # Driver calls need no include of their own, and HIP's module and context calls forward to them.
        if self.has_library("cuda", settings):
            after.append("-lcuda")
        return [*self._driver(), "-Xcompiler=-fPIC", *self._device_flags(relocatable)], after

    def linker_option(self, *words: str) -> list[str]:
        return _for_linker(words)

    def library_name(self, rocm_name: str) -> str:
        names = [name for name, entry in load_build_table().libraries.items() if entry.hip == rocm_name]
        return "cuda" if "cuda" in names else next(iter(names), rocm_name)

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


def check_architectures(names: Sequence[str]) -> tuple[str, ...]:
    for name in names:
        if not re.fullmatch(r"sm_\d+[af]?", name):
            raise HipifyError(f"{name}: not an NVIDIA GPU architecture, such as sm_80 or sm_90")
    return tuple(names)


def host_flags(flags: Sequence[str]) -> tuple[str, ...]:
    """Wraps the host compiler's flags that nvcc would take for its own, or would split at their commas."""
    wrapped: list[str] = []
    for flag in flags:
        if flag.startswith("-Wl,"):
            wrapped += _for_linker(flag.split(",")[1:])
        elif flag.startswith("-W"):
            wrapped.append(f"-Xcompiler={flag}")
        else:
            wrapped.append(flag)
    return tuple(wrapped)


def _for_linker(words: Sequence[str]) -> list[str]:
    """These words, unlike others, nvcc gives to its shell without quotes, and with only `$` escaped."""
    refuse_characters(words, '`\\"', "nvcc")
    return ["-Xlinker", ",".join(f'"{word}"' for word in words)]


def _escape_commas(define: str) -> str:
    """Outside a string, nvcc takes a comma for the start of another definition."""
    return re.sub(r'("[^"]*")|,', lambda found: found[1] or r"\,", define)


def find_nvcc() -> Path:
    for variable in ("CUDA_PATH", "CUDA_HOME"):
        if prefix := os.environ.get(variable):
            nvcc = Path(prefix, "bin/nvcc").absolute()
            if not nvcc.exists():
                raise HipifyError(f"{prefix}: {variable} names no CUDA toolkit: there is no bin/nvcc")
            return nvcc
    if found := shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin"):
        return Path(found).absolute()
    raise HipifyError("no nvcc was found. Install the CUDA toolkit, and name its folder with CUDA_PATH.")


def _output_of(nvcc: Path, *arguments: str) -> str:
    try:
        done = subprocess.run([nvcc, *arguments], capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise HipifyError(f"{nvcc}: {error.strerror}") from None
    return done.stdout + done.stderr


def _toolkit_of(nvcc: Path) -> Path:
    """The nvcc on PATH is often a script that runs the real one."""
    found = re.search(r"^#\$ TOP=(.*)", _output_of(nvcc, "--dryrun", "-E", "-x", "cu", os.devnull), re.M)
    return Path(found[1]).resolve() if found else nvcc.resolve().parent.parent


def _cuda_version(nvcc: Path) -> tuple[int, int]:
    output = _output_of(nvcc, "--version")
    if found := re.search(r"release (\d+)\.(\d+)", output):
        return int(found[1]), int(found[2])
    raise HipifyError(f"{nvcc}: does not say which CUDA release it is")
