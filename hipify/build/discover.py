"""Describes a tree that has no targets: every unit, with the include folders that it seems to need."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from hipify.build.files import PRIVATE_FOLDER
from hipify.build.includes import IncludeScanner
from hipify.build.targets import Kind, Settings, Target, Unit, language_of
from hipify.errors import HipifyError


def tree_files(root: Path) -> Iterator[Path]:
    """The files below `root` in a fixed order, without hidden folders and build folders."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not _is_skipped(Path(folder, name)))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def discover_target(
    root: Path, settings: Settings, *, skip: frozenset[Path] = frozenset(), relocatable: bool = False
) -> Target:
    """One target that compiles every unit below `root`, but those in `skip`."""
    files = list(tree_files(root))
    scanner = IncludeScanner(root, guess_among=files)
    sources = [path for path in files if language_of(path) and path not in skip and path.is_file()]
    reaches = {source: scanner.reach(source, settings.include_dirs) for source in sources}
    # A source that another one includes is a part of that unit, and seldom compiles alone.
    included = {path for reach in reaches.values() for path in reach.files}
    units = tuple(
        Unit(source, Settings(flags=tuple(reach.guessed_flags)))
        for source, reach in reaches.items()
        if source not in included
    )
    if not units:
        raise HipifyError(f"{root}: no HIP, C++ or C source to compile")
    return Target("all", Kind.OBJECTS, units, settings, relocatable_device_code=relocatable)


def _is_skipped(folder: Path) -> bool:
    return (
        folder.name.startswith(".") or folder.name == "CMakeFiles" or os.path.isdir(folder / PRIVATE_FOLDER)
    )
