"""Turns the flags of a CUDA build into settings for ROCm's clang."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hipify.build.targets import Settings
from hipify.errors import HipifyError
from hipify.tables.build import load_build_table
from hipify.tables.nvcc import Fate, read_flags


class Converted(NamedTuple):
    flags: tuple[str, ...]
    is_relocatable: bool
    warnings: tuple[str, ...]


def is_toolkit_folder(folder: Path) -> bool:
    """Whether the folder holds CUDA's own headers, or the copy of Thrust and CUB that comes with them."""
    return any(os.path.exists(folder / mark) for mark in ("crt/host_config.h", "../crt/host_config.h"))


def convert_flags(words: Sequence[str], origin: str, *, for_nvcc: bool = True) -> Converted:
    """The GPUs and relocatable device code are left to the toolchain. `origin` starts each message."""
    flags: list[str] = []
    warnings = []
    is_relocatable = False
    for piece in read_flags(words, load_build_table(), for_nvcc=for_nvcc):
        written = " ".join(words[piece.start : piece.stop])
        if piece.fate is Fate.FATAL:
            raise HipifyError(f"{origin}: `{written}` has no counterpart in ROCm. {piece.advice}")
        if piece.advice:
            fate = "is left out" if piece.fate is Fate.LOST else f"becomes `{' '.join(piece.hip)}`"
            warnings.append(f"`{written}` {fate}. {piece.advice}")
        if piece.role == "relocatable":
            is_relocatable = piece.is_relocatable
        else:
            flags += piece.hip
    return Converted(tuple(flags), is_relocatable, tuple(warnings))


def convert_libraries(names: Iterable[str], origin: str) -> tuple[str, ...]:
    table, converted = load_build_table(), []
    for name in names:
        library = table.library(name)
        if library and library.hip is None:
            raise HipifyError(f"{origin}: ROCm has no library like {name}. {library.advice}")
        converted.append(library.hip if library else name)
    return tuple(dict.fromkeys(filter(None, converted)))


def lift_search_flags(flags: Sequence[str], folder: Path) -> tuple[Settings, tuple[str, ...]]:
    """Takes -I and -D out of the flags, since translation needs them; relative paths start at `folder`."""
    defines, include_dirs, rest = [], [], []
    words = iter(flags)
    for word in words:
        option = next(filter(word.startswith, ("-I", "-D", "-isystem")), None)
        if option is None:
            rest.append(word)
            continue
        value = word.removeprefix(option) or next(words, "")
        if option == "-D":
            defines.append(value)
        elif not is_toolkit_folder(path := Path(os.path.normpath(folder / value))):
            # As -I, a system folder would be searched too early, and its headers would warn.
            if option == "-I":
                include_dirs.append(path)
            else:
                rest += [option, str(path)]
    return Settings(tuple(defines), tuple(include_dirs)), tuple(rest)
