"""Fetches wheels with pip and keeps only their declarations."""

import hashlib
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HEADER = re.compile(r"/include/(?:cccl/)?(.+)")


def unpacked(requirements: list[str], cache: Path) -> Path:
    """A folder with the headers and Cython declarations of these wheels."""
    folder = cache / hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:16]
    if folder.exists():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        downloads, files = Path(scratch, "wheels"), Path(scratch, "files")
        print("fetching", *requirements, file=sys.stderr)
        _download(requirements, downloads)
        for wheel in sorted(downloads.glob("*.whl")):
            _extract(wheel, files)
        files.rename(folder)
    return folder


def _download(requirements: list[str], folder: Path) -> None:
    # A fixed platform gives every machine the same files; nothing in them is run.
    platforms = ["manylinux1_x86_64", "manylinux2014_x86_64"]
    platforms += [f"manylinux_2_{glibc}_x86_64" for glibc in range(12, 35)]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    command += ["--python-version=3.11", *(f"--platform={name}" for name in platforms)]
    done = subprocess.run([*command, "--dest", str(folder), *requirements], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"pip could not fetch {' '.join(requirements)}:\n{done.stderr}")


def _extract(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.namelist():
            if member.endswith(("/", ".py")) or ".." in member.split("/"):
                continue
            if header := HEADER.search(member):
                target = folder / header[1].lstrip("/")
            elif member.endswith(".pxd"):
                target = folder / Path(member).name
            else:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(archive.read(member))
