"""What to build, described without reference to a compiler."""

from __future__ import annotations

from dataclasses import dataclass, fields
from enum import Enum
from pathlib import Path

from hipify.errors import HipifyError


class Language(Enum):
    HIP = "hip"
    CXX = "c++"
    C = "c"


class Kind(Enum):
    OBJECTS = "objects"
    STATIC = "static"
    SHARED = "shared"
    EXECUTABLE = "executable"


_LANGUAGE_BY_SUFFIX = {
    ".hip": Language.HIP,
    ".cu": Language.HIP,
    ".cpp": Language.CXX,
    ".cc": Language.CXX,
    ".cxx": Language.CXX,
    ".c++": Language.CXX,
    ".c": Language.C,
}


def language_of(source: Path) -> Language | None:
    """The language that a file's suffix stands for; None for headers and other files."""
    return Language.CXX if source.suffix == ".C" else _LANGUAGE_BY_SUFFIX.get(source.suffix.lower())


@dataclass(frozen=True)
class Settings:
    """How units are compiled and linked. Paths are absolute. In `a + b`, `b` has the last word."""

    defines: tuple[str, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    flags: tuple[str, ...] = ()
    hip_flags: tuple[str, ...] = ()
    cxx_flags: tuple[str, ...] = ()
    c_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    library_dirs: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()

    def __add__(self, later: Settings) -> Settings:
        joined = {key.name: getattr(self, key.name) + getattr(later, key.name) for key in fields(self)}
        by_name = {define.partition("=")[0]: define for define in joined["defines"]}
        return Settings(**joined | {"defines": tuple(by_name.values())})

    def flags_for(self, language: Language) -> tuple[str, ...]:
        own = {Language.HIP: self.hip_flags, Language.CXX: self.cxx_flags, Language.C: self.c_flags}
        return self.flags + own[language]


@dataclass(frozen=True)
class Unit:
    """A source file, by its absolute path, with the settings that it adds to its target's."""

    source: Path
    settings: Settings = Settings()
    # None: follow the suffix, but take C++ that holds device code for HIP.
    language: Language | None = None


@dataclass(frozen=True)
class Target:
    name: str
    kind: Kind
    units: tuple[Unit, ...]
    settings: Settings = Settings()
    depends: tuple[Target, ...] = ()
    relocatable_device_code: bool = False
    # Replaces the usual NAME, libNAME.a or libNAME.so; relative to the build folder.
    file_name: str | None = None

    @property
    def output(self) -> str | None:
        """The file that the target's objects go into, relative to the build folder."""
        if self.kind is Kind.OBJECTS:
            return None
        usual = {Kind.STATIC: f"lib{self.name}.a", Kind.SHARED: f"lib{self.name}.so"}
        return self.file_name or usual.get(self.kind, self.name)


def with_dependencies(targets: tuple[Target, ...]) -> list[Target]:
    """The targets and all that they depend on, once each, every one after its dependencies."""
    ordered: dict[str, Target] = {}

    def visit(target: Target) -> None:
        if target.name not in ordered:
            for dependency in target.depends:
                visit(dependency)
            ordered[target.name] = target
        elif ordered[target.name] is not target and ordered[target.name] != target:
            raise HipifyError(f"{target.name}: two different targets have this name")

    for target in targets:
        visit(target)
    return list(ordered.values())
