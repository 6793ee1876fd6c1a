"""Translates PyTorch 1.13.1 as Debian 12 ships it, and compiles its NCCL and Gloo process groups for ROCm.

    python -m benchmarks.pytorch_process_groups ROCM_PREFIX [--work DIR] [--arch gfx90a]

Nothing is edited by hand. The headers that PyTorch's build generates come from Debian's libtorch-dev, and
go through hipify with the rest. Needs a Debian host; takes some two CPU minutes.
"""

from __future__ import annotations

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from pathlib import Path

import hipify

SUITE = "bookworm"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
HEADER_PACKAGES = ("libtorch-dev", "libgloo-dev", "libfmt-dev", "pybind11-dev")
UNITS = ("ProcessGroupNCCL.cpp", "NCCLUtils.cpp", "ProcessGroupGloo.cpp", "quantization/quantization_gpu.cu")
UNIT_FOLDER = "torch/csrc/distributed/c10d"
# Where PyTorch's installed headers stand in its source tree; Debian's other headers go to the last.
INCLUDE_DIRS = (".", "aten/src", "torch/csrc/api/include", "torch/csrc/distributed", "generated")
# What PyTorch's CMake files define for a ROCm build with both process groups.
DEFINES = (
    *("USE_ROCM", "ROCM_VERSION=60400", "TORCH_HIP_VERSION=604", "HIPBLAS_V2", "FMT_HEADER_ONLY"),
    *("USE_DISTRIBUTED", "USE_NCCL", "USE_C10D_NCCL", "USE_C10D_GLOO"),
)
# And what they put into the three headers that depend on the configuration.
TEMPLATES = (
    "c10/macros/cmake_macros.h",
    "c10/cuda/impl/cuda_cmake_macros.h",
    "aten/src/ATen/cuda/CUDAConfig.h",
)
SETTINGS = {"C10_BUILD_SHARED_LIBS": "1", "C10_CUDA_BUILD_SHARED_LIBS": "1", "AT_ROCM_ENABLED": "1"}


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def private_apt(state: Path) -> list[str]:
    """apt-get on state of its own, with the host's Debian mirror."""
    known = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").split()
    mirror = next((uri for uri in known if re.search(r"/debian(\.list)?/$", uri)), None)
    if mirror is None:
        sys.exit("apt knows no Debian mirror")
    for folder in ("lists/partial", "none"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    lines = (f"{kind} [signed-by={KEYRING}] {mirror} {SUITE} main\n" for kind in ("deb", "deb-src"))
    (state / "sources.list").write_text("".join(lines))
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "none",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state,
        "APT::Sandbox::User": run("id", "-un").strip(),
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update")
    return apt


def fetch_source(apt: list[str], scratch: Path, tree: Path) -> None:
    """Upstream's archive alone, without Debian's patches."""
    listed = re.search(
        r"'(\S+\.orig\.tar\.\w+)' \S+ \d+ (\w+):(\w+)", run(*apt, "source", "--print-uris", "pytorch")
    )
    if listed is None:
        sys.exit(f"Debian {SUITE} lists no source archive for pytorch")
    with urllib.request.urlopen(listed[1], timeout=600) as response:
        archive = response.read()
    if hashlib.new(listed[2].lower(), archive).hexdigest() != listed[3]:
        sys.exit(f"{listed[1]}: wrong checksum")
    (scratch / "source.tar").write_bytes(archive)
    tree.mkdir()
    run("tar", "xf", scratch / "source.tar", "--strip-components=1", "-C", tree)


def configure(tree: Path) -> None:
    def defined(found: re.Match[str]) -> str:
        return f"#define {found[1]}" if found[1] in SETTINGS else ""

    for name in TEMPLATES:
        text = re.sub(r"#cmakedefine (\w+)", defined, (tree / f"{name}.in").read_text())
        (tree / name).write_text(re.sub(r"@(\w+)@", lambda found: SETTINGS.get(found[1], "0"), text))


def add_missing_headers(apt: list[str], scratch: Path, tree: Path) -> None:
    run(*apt, "download", *HEADER_PACKAGES, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "--extract", package, scratch / "packages")
    installed = scratch / "packages/usr/include"
    for header in filter(Path.is_file, installed.rglob("*")):
        name = header.relative_to(installed)
        if not any((tree / folder / name).exists() for folder in INCLUDE_DIRS):
            (tree / INCLUDE_DIRS[-1] / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(header, tree / INCLUDE_DIRS[-1] / name)


def prepare(source: Path) -> None:
    with tempfile.TemporaryDirectory(dir=source.parent) as name:
        scratch = Path(name)
        apt, tree = private_apt(scratch / "apt"), scratch / "tree"
        fetch_source(apt, scratch, tree)
        configure(tree)
        add_missing_headers(apt, scratch, tree)
        tree.rename(source)


def compile_unit(unit: str, out: Path, rocm: Path, arch: str) -> tuple[str, set[str]]:
    """The compiler's errors, and the files of OUT that it read. As in PyTorch, `.cpp` is host code."""
    host = [rocm / "llvm/bin/clang++", "-D__HIP_PLATFORM_AMD__", f"-isystem{rocm}/include"]
    compiler = [rocm / "bin/hipcc", f"--offload-arch={arch}"] if unit.endswith(".hip") else host
    flags = [*(f"-D{name}" for name in DEFINES), *(f"-I{folder}" for folder in INCLUDE_DIRS)]
    product = out.parent / f"{Path(unit).stem}.o"
    command = [*compiler, "-std=c++17", "-w", *flags, "-MMD", "-c", unit, "-o", product]
    done = subprocess.run(list(map(str, command)), cwd=out, capture_output=True, text=True, errors="replace")
    if done.returncode:
        return done.stderr or "failed", set()
    return "", set(product.with_suffix(".d").read_text().split()[1:]) - {"\\"}


def measure(work: Path, rocm: Path, arch: str) -> bool:
    source, out = work / "pytorch", work / "translated"
    if not source.exists():
        prepare(source)
    began = time.monotonic()
    result = hipify.translate(source, out, include_dirs=INCLUDE_DIRS, defines=DEFINES, torch="v2")
    print(f"translated {len(result.outputs):,} files in {time.monotonic() - began:.1f} s")
    sources = {output: name for name, output in result.outputs.items()}
    passed = 0
    for unit in UNITS:
        errors, read = compile_unit(result.outputs[f"{UNIT_FOLDER}/{unit}"], out, rocm, arch)
        if errors:
            print(f"{unit}: FAILED\n{errors}")
            continue
        passed += 1
        names = {sources[path]: path for path in map(str, map(Path, read)) if path in sources}
        changed = sum((source / old).read_bytes() != (out / new).read_bytes() for old, new in names.items())
        findings = Counter(str(found.severity) for found in result.findings if found.path in names)
        print(f"{unit}: compiled; {changed} of its {len(names)} files changed; findings: {dict(findings)}")
    print(f"{passed}/{len(UNITS)} units compile for ROCm ({arch})")
    return passed == len(UNITS)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("rocm", type=Path, metavar="ROCM_PREFIX")
    parser.add_argument("--work", type=Path, default=Path(".cache/pytorch"), help="keeps the download")
    parser.add_argument("--arch", default="gfx90a")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    return 0 if measure(arguments.work.resolve(), arguments.rocm.resolve(), arguments.arch) else 1


if __name__ == "__main__":
    sys.exit(main())
