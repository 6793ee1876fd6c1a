"""PyTorch's names for translated files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable

_RESPELLED = {"cuda": "hip", "CUDA": "HIP", "THC": "THH"}
# When PyTorch builds itself, it overwrites the files in these folders.
_IN_PLACE = ("torch/", "third_party/nvfuser/", "tools/autograd/templates/")


def _respelled(text: str) -> str:
    return re.sub("|".join(_RESPELLED), lambda found: _RESPELLED[found[0]], text)


def _marked(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return f"{stem}_hip{suffix}"


def get_hip_file_path(rel_filepath: str, is_pytorch_extension: bool = False) -> str:
    """The translation's path, for a path that is relative to the output folder."""
    path = rel_filepath.replace(os.sep, "/")
    if not is_pytorch_extension and path.startswith(_IN_PLACE):
        return path
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    new_folder, new_name = _respelled(folder), _respelled(stem) + (".hip" if suffix == ".cu" else suffix)
    if new_folder != folder:
        return posixpath.join(new_folder, new_name)
    if not is_pytorch_extension:
        return posixpath.join(folder, "hip", new_name)
    return posixpath.join(folder, new_name if new_name != name else _marked(name))


def free_name(path: str, is_taken: Callable[[str], bool]) -> str:
    """The path itself or, where someone's own file has it, the path with `_hip` added."""
    while is_taken(path):
        path = _marked(path)
    return path
