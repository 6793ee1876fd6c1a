"""Reads nvcc's flags as nvcc does, and says what each becomes for clang.

Words may hold a build file's variables, such as `$(FLAGS)` or `${FLAGS}`, which pass through whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from fnmatch import fnmatchcase
from typing import NamedTuple

from hipify.tables.build import BuildTable, FlagEntry

_JOINED = ("-D", "-U", "-I", "-L", "-l")


class Fate(Enum):
    KEPT = "clang takes it as it is"
    MAPPED = "clang has other words for it"
    NEEDLESS = "clang needs nothing for it"
    ARCHITECTURE = "it names NVIDIA GPUs"
    LOST = "the build goes on without it"
    FATAL = "the build cannot go on without it"


class Piece(NamedTuple):
    """The words from `start` up to `stop` become `hip`. With `advice`, the user has to be told."""

    start: int
    stop: int
    fate: Fate
    hip: tuple[str, ...] = ()
    advice: str = ""
    role: str = ""
    value: str = ""

    @property
    def is_relocatable(self) -> bool:
        return self.role == "relocatable" and "-fgpu-rdc" in self.hip


def read_flags(words: Sequence[str], table: BuildTable, *, for_nvcc: bool = True) -> Iterator[Piece]:
    """Covers every word. Unless `for_nvcc`, the words may be another tool's, and only nvcc's own count."""
    start = 0
    while start < len(words):
        piece = _read_one(words, start, table, for_nvcc)
        if piece is None:
            piece = Piece(start, start + 1, Fate.KEPT, (words[start],))
        elif piece.fate is Fate.MAPPED and "".join(piece.hip) == "".join(words[start : piece.stop]):
            piece = piece._replace(fate=Fate.KEPT)
        yield piece
        start = piece.stop


def _read_one(words: Sequence[str], start: int, table: BuildTable, for_nvcc: bool) -> Piece | None:
    word, stop = words[start], start + 1
    name, equals, value = word.partition("=")
    entry = table.flags.get(name)
    if name.startswith("-l") and entry and entry.common and not for_nvcc:
        entry = None
    if entry is None and word[:2] in _JOINED:
        entry, equals, value = table.flags[word[:2]], "=", word[2:]
    if entry is None or (entry.common and not for_nvcc) or (equals and not entry.takes):
        return None
    if entry.takes and not equals and stop < len(words):
        value, stop = words[stop], stop + 1
    is_unknown_gpu = entry.role == "architecture" and value.startswith("$") and (for_nvcc or bool(equals))
    if entry.only and not is_unknown_gpu and not re.fullmatch(entry.only, _unquoted(value)):
        return None
    piece = Piece(start, stop, Fate.MAPPED, role=entry.role, value=value)
    if entry.role == "architecture":
        return piece._replace(fate=Fate.ARCHITECTURE)
    if entry.role == "host":
        return piece._replace(hip=_host_flags(value, table))
    if entry.role == "library":
        return _libraries(piece, table) if for_nvcc or name not in ("-l", "--library") else None
    if entry.takes and not value and entry.hip:
        return None
    return _by_entry(piece, entry)


def _by_entry(piece: Piece, entry: FlagEntry) -> Piece:
    hip: list[str] = []
    lost = False
    for value in _split(piece.value, ",") if entry.takes == "list" and piece.value else [piece.value]:
        template = (entry.values or {}).get(_unquoted(value), entry.hip)
        lost |= template is None
        hip += (word.replace("{}", value) for word in (template or "").split())
    if not lost:
        return piece._replace(fate=Fate.MAPPED if hip else Fate.NEEDLESS, hip=tuple(hip), advice=entry.advice)
    choices = " or ".join(f"`{value}`" for value in entry.values or ())
    advice = entry.otherwise or (f"Only {choices} can be converted." if choices else entry.advice)
    return piece._replace(fate=Fate.FATAL if entry.fatal else Fate.LOST, hip=tuple(hip), advice=advice)


def _libraries(piece: Piece, table: BuildTable) -> Piece | None:
    if not piece.value:
        return None
    hip = []
    for name in _split(piece.value, ","):
        library = table.library(name)
        if library and library.hip is None:
            return piece._replace(fate=Fate.FATAL, advice=library.advice)
        if new := library.hip if library else name:
            hip.append(f"-l{new}")
    return piece._replace(fate=Fate.MAPPED if hip else Fate.NEEDLESS, hip=tuple(hip))


def _host_flags(value: str, table: BuildTable) -> tuple[str, ...]:
    """nvcc splits the value at commas, and its shell then splits at spaces and removes quotes."""
    flags: list[str] = []
    for part in _split(_unquoted(value), ", \t"):
        for flag in map(_unquoted, _split(_unquoted(part), " \t")):
            if flags and flags[-1] in ("-Wl", "-Wp", "-Wa"):
                flags[-1] += f",{flag}"
            elif any(fnmatchcase(flag, pattern) for pattern in table.host_only):
                flags += ["-Xarch_host", flag]
            elif flag.startswith("-std="):
                flags += next(read_flags([flag], table)).hip
            elif flag:
                flags.append(flag)
    return tuple(flags)


def _unquoted(text: str) -> str:
    for quote in ('"', "'", '\\"'):
        inner = text[len(quote) : -len(quote)]
        if len(text) >= 2 * len(quote) and text == quote + inner + quote and quote not in inner:
            return _unquoted(inner)
    return text


def _split(text: str, separators: str) -> list[str]:
    """Splits outside quotes and variables; a backslash keeps a comma."""
    parts, depth, quote = [""], 0, ""
    for token in re.findall(r"\\+,|\\\"|.", text, re.DOTALL):
        if quote or token in ('"', "'", '\\"'):
            quote = "" if token == quote else quote or token
        elif token in "({":
            depth += 1
        elif token in ")}":
            depth = max(depth - 1, 0)
        elif token in separators and not depth:
            parts.append("")
            continue
        parts[-1] += "," if token.endswith("\\,") else token
    return [part for part in parts if part]
