import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture
def tree(tmp_path):
    """Writes {name: text} below a folder, and returns the folder."""

    def write(files, folder="tree"):
        for name, text in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path / folder

    return write


@pytest.fixture(scope="session")
def hipify():
    """Runs the command as a user would; the result's `stdout` holds both streams."""

    def run(*arguments, status=0, **variables):
        done = subprocess.run(
            [sys.executable, "-m", "hipify", *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": str(REPOSITORY), "HIPIFY_ARCH": "", **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout
        assert "Traceback" not in done.stdout
        return done.stdout

    return run


@pytest.fixture
def build(hipify, rocm):
    def run(root, *arguments, status=0):
        architectures = () if "--arch" in arguments else ("--arch", "gfx90a")
        return hipify(
            "build", root, "--rocm-path", rocm.prefix, "-j2", *architectures, *arguments, status=status
        )

    return run
