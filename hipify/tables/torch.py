"""Tells which generation of ROCm names the installed PyTorch has, without importing it."""

from __future__ import annotations

import os
import re
import sys
from importlib.machinery import PathFinder

LIBRARY = "torch"


def _torch_folders() -> list[str]:
    if (module := sys.modules.get("torch")) is not None:
        return list(getattr(module, "__path__", ()))
    # An editable install has a finder of its own, which comes after the path's.
    later = sys.meta_path[sys.meta_path.index(PathFinder) :] if PathFinder in sys.meta_path else [PathFinder]
    specs = (finder.find_spec("torch", None) for finder in later)
    return next((list(spec.submodule_search_locations or ()) for spec in specs if spec), [])


def installed_generation() -> str | None:
    """`v1` or `v2`, by the version that PyTorch gives its own translator; None with no PyTorch."""
    for folder in _torch_folders():
        try:
            with open(os.path.join(folder, "utils", "hipify", "version.py"), "rb") as file:
                major = re.search(rb"__version__\s*=\s*['\"](\d+)", file.read())
        except OSError:
            continue
        return "v2" if major and int(major[1]) >= 2 else "v1"
    return None


def table_names(choice: str) -> list[str]:
    if choice == "off":
        return []
    return [LIBRARY, f"{LIBRARY}_{(installed_generation() or 'v2') if choice == 'auto' else choice}"]
