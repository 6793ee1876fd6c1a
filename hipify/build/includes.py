"""Follows a unit's includes, to learn which headers, folders and libraries it needs.

Conditions are not evaluated: every include counts. What follows from the result is harmless when
the compiler never reaches the include.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_PARTS = re.compile(
    rb"""^(?:\xef\xbb\xbf)?[ \t]*\#[ \t]*include[ \t]*(?:"(?P<quoted>[^"\n\0]+)"|<(?P<angled>[^>\n\0]+)>)
      | //[^\n]* | /\*.*?(?:\*/|\Z) | "(?:[^"\\\n]|\\.)*"? | '(?:[^'\\\n]|\\.)'
      | (?P<device>(?<!operator)<<<(?!<)|\b__global__\b)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
# A project's stand-ins for these, meant for other systems, must not hide the real ones.
_SYSTEM_FOLDERS = frozenset({"arpa", "asm", "bits", "hip", "linux", "net", "netinet", "sys"})


class _Include(NamedTuple):
    name: str
    quoted: bool


class _Text(NamedTuple):
    includes: list[_Include]
    has_kernels: bool


@dataclass
class Reach:
    """What one unit includes, directly or not."""

    has_kernels: bool
    files: set[Path] = field(default_factory=set)
    # The names of headers that are not the project's, as written.
    external: set[str] = field(default_factory=set)
    # Flags for the include folders that had to be guessed, in order of need.
    guessed_flags: list[str] = field(default_factory=list)


class IncludeScanner:
    def __init__(self, root: Path, guess_among: Iterable[Path] = ()) -> None:
        """An include that no folder answers is matched against the ends of the paths in `guess_among`."""
        self._root = root
        self._texts: dict[Path, _Text] = {}
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in guess_among:
            self._by_name[path.name].append(path)

    def reach(self, source: Path, include_dirs: Sequence[Path]) -> Reach:
        reach = Reach(self._read(source).has_kernels)
        guessed: list[Path] = []
        pending = [source]
        while pending:
            includer = pending.pop()
            for include in self._read(includer).includes:
                nearby = _find(include.name, [includer.parent]) if include.quoted else None
                path = nearby or _find(include.name, include_dirs)
                if path is None and (folder := self._guess(include.name, includer, guessed)):
                    path = _find(include.name, [folder])
                    guessed.append(folder)
                    reach.guessed_flags.append(f"{_search_flag(include)}{folder}")
                if path is None or not (nearby or path.is_relative_to(self._root)):
                    reach.external.add(include.name)
                elif path not in reach.files and path != source:
                    reach.files.add(path)
                    pending.append(path)
        reach.guessed_flags = list(dict.fromkeys(reach.guessed_flags))
        return reach

    def _guess(self, name: str, includer: Path, guessed: list[Path]) -> Path | None:
        parts = PurePosixPath(name).parts
        candidates = self._by_name.get(parts[-1], ()) if parts else ()
        folders = [
            path.parents[len(parts) - 1]
            for path in candidates
            if path.parts[-len(parts) :] == parts and len(path.parents) >= len(parts) and path != includer
        ]

        def distance(folder: Path) -> tuple[bool, int, int, Path]:
            shared = len(os.path.commonpath([folder, includer]))
            return folder not in guessed, -shared, len(folder.parts), folder

        return min(folders, key=distance, default=None)

    def _read(self, path: Path) -> _Text:
        if path not in self._texts:
            try:
                data = path.read_bytes()
            except OSError:  # the compiler will say so, if it gets there
                data = b""
            includes, has_kernels = [], False
            for part in _PARTS.finditer(data):
                if part.lastgroup == "device":
                    has_kernels = True
                elif part.lastgroup:
                    includes.append(_Include(os.fsdecode(part[part.lastgroup]), part.lastgroup == "quoted"))
            self._texts[path] = _Text(includes, has_kernels)
        return self._texts[path]


def _find(name: str, folders: Iterable[Path]) -> Path | None:
    for folder in folders:
        path = os.path.normpath(os.path.join(folder, name))
        if os.path.isfile(path):
            return Path(path)
    return None


def _search_flag(include: _Include) -> str:
    """The weakest flag that finds the include, so that a project's `time.h` never hides <time.h>."""
    if include.quoted:
        return "-iquote"
    folder, slash, _ = include.name.partition("/")
    return "-I" if slash and folder not in _SYSTEM_FOLDERS else "-idirafter"
