"""The ways in which scripts/rocm-sdk refuses. What it makes is what every compiling test uses."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/rocm-sdk"


def rocm_sdk(*arguments, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run([SCRIPT, *arguments], env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("arguments", [(), ("--help",), ("prefix", "9.9"), ("a", "6.4", "b")])
def test_usage(arguments):
    done = rocm_sdk(*arguments)
    assert (done.returncode, done.stderr.split()[0]) == (2, "usage:")


def test_a_folder_with_other_files_is_left_alone(tree):
    folder = tree({"notes.txt": "mine"})
    done = rocm_sdk(folder)
    assert done.returncode == 1
    assert "not empty" in done.stderr
    assert os.listdir(folder) == ["notes.txt"]


def test_a_finished_prefix_serves_only_its_own_release(rocm57):
    assert rocm_sdk(rocm57.prefix, "5.7").returncode == 0
    assert "holds ROCm 5.7" in rocm_sdk(rocm57.prefix, "6.4").stderr


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="needs Debian")
def test_an_empty_mirror_gives_the_reason_and_leaves_nothing(tmp_path):
    (tmp_path / "mirror").mkdir()
    done = rocm_sdk(tmp_path / "rocm", DEBIAN_MIRROR=(tmp_path / "mirror").as_uri())
    assert done.returncode == 1
    assert "Debian offers no ROCm 6.4; the index of sid could not be read" in done.stderr
    assert os.listdir(tmp_path) == ["mirror"]


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs Debian")
def test_a_suite_that_has_moved_on_is_not_taken(tree, tmp_path):
    tools = tree({"apt-get": "#!/bin/sh\n", "apt-cache": "#!/bin/sh\necho 'Version: 7.1.0-1'\n"}, "tools")
    for tool in tools.iterdir():
        tool.chmod(0o755)
    done = rocm_sdk(tmp_path / "rocm", DEBIAN_MIRROR=tmp_path.as_uri(), PATH=f"{tools}:{os.environ['PATH']}")
    assert "Debian offers no ROCm 6.4; sid has 7.1.0-1" in done.stderr
    assert not (tmp_path / "rocm").exists()
