"""Compiles and links a translated tree, in three steps:

1. `find_toolchain` finds ROCm and sets its compiler up for some GPUs.
2. `describe` reads a tree's targets from its configuration; `Target`s can also be made by hand.
3. `build` writes a Ninja file for them into a folder, and runs it.
"""

from hipify.build.builder import BuildOptions, BuildResult, build
from hipify.build.description import Description, describe
from hipify.build.platforms import find_toolchain
from hipify.build.targets import Kind, Language, Settings, Target, Unit
from hipify.build.toolchain import Toolchain

__all__ = [
    "BuildOptions",
    "BuildResult",
    "Description",
    "Kind",
    "Language",
    "Settings",
    "Target",
    "Toolchain",
    "Unit",
    "build",
    "describe",
    "find_toolchain",
]
