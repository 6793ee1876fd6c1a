"""Builds Python extensions from CUDA sources: with ROCm for AMD GPUs, and with nvcc for NVIDIA's.

from hipify.setuptools import BuildExtension, CudaExtension

setup(ext_modules=[CudaExtension("ops", ["ops.cu"])], cmdclass={"build_ext": BuildExtension})
"""

from __future__ import annotations

import filecmp
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

from hipify.build.targets import Settings
from hipify.errors import HipifyError
from hipify.integrations.extension import Recipe, build_module, environment_settings
from hipify.integrations.staging import absolute

__all__ = ["BuildExtension", "CudaExtension"]
_COMPILERS = ("cxx", "nvcc", "hipcc")


class CudaExtension(Extension):
    """An `Extension` with CUDA sources, described as for nvcc.

    `extra_compile_args` is a list for the host compiler, or a mapping with lists for `cxx`, `nvcc` and
    `hipcc`; the last is for ROCm alone. `hipify` holds options as `hipify.translate` takes them.
    """

    def __init__(
        self,
        name: str,
        sources: Iterable[str | os.PathLike[str]],
        *,
        extra_compile_args: Sequence[str] | Mapping[str, Sequence[str]] = (),
        hipify: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        flags = extra_compile_args if isinstance(extra_compile_args, Mapping) else {"cxx": extra_compile_args}
        for key, value in flags.items():
            if key not in _COMPILERS or isinstance(value, str):
                raise HipifyError(f"{name}: extra_compile_args takes a list for {', '.join(_COMPILERS)}")
        host = list(flags.get("cxx", ()))
        super().__init__(name, [os.fspath(each) for each in sources], extra_compile_args=host, **settings)
        self._nvcc_flags, self._rocm_flags = tuple(flags.get("nvcc", ())), tuple(flags.get("hipcc", ()))
        self._options = dict(hipify or {})


class BuildExtension(build_ext):
    """The `build_ext` command. Extensions of other classes are built as usual."""

    def build_extension(self, ext: Any) -> None:
        if not isinstance(ext, CudaExtension):
            super().build_extension(ext)
            return
        destination = absolute(self.get_ext_fullpath(ext.name))
        jobs = os.environ.get("MAX_JOBS", "")
        try:
            built = build_module(
                self._recipe(ext),
                absolute(self.build_temp),
                destination.name,
                jobs=int(jobs) if jobs.isdecimal() else None,
                force=bool(self.force),
            )
        except HipifyError as error:
            raise CompileError(f"hipify: {error}") from None
        # By content: the file there may be newer, and yet the other backend's.
        if not (destination.exists() and filecmp.cmp(built, destination, shallow=False)):
            destination.parent.mkdir(parents=True, exist_ok=True)
            destination.unlink(missing_ok=True)
            shutil.copy(built, destination)

    def get_source_files(self) -> list[str]:
        """What an sdist needs: also the headers that the sources include, and hipify's own settings."""
        files = list(super().get_source_files())
        for extension in filter(lambda each: isinstance(each, CudaExtension), self.extensions):
            try:
                stage = self._recipe(extension).stage()
            except HipifyError as error:
                raise CompileError(f"hipify: {error}") from None
            settings = ("hipify.toml", stage.options.baseline or "", *stage.options.mappings)
            for path in (*stage.files, *map(absolute, settings)):
                if path.is_file() and path.is_relative_to(stage.project):
                    files.append(path.relative_to(stage.project).as_posix())
        return list(dict.fromkeys(files))

    def _recipe(self, extension: CudaExtension) -> Recipe:
        macros = [*(self.define or ()), *extension.define_macros]
        undefined = [f"-U{name}" for name in (*(self.undef or ()), *extension.undef_macros)]
        host = tuple(extension.extra_compile_args)
        run_paths = (*extension.runtime_library_dirs, *(self.rpath or ()))
        objects = (*extension.extra_objects, *(self.link_objects or ()))
        settings = Settings(
            defines=tuple(name if value is None else f"{name}={value}" for name, value in macros),
            include_dirs=tuple(map(absolute, (*extension.include_dirs, *self.include_dirs))),
            flags=(*undefined, *["-g"] * bool(self.debug)),
            hip_flags=extension._nvcc_flags,
            cxx_flags=host,
            c_flags=host,
            link_flags=(*extension.extra_link_args, *(f"-Wl,-rpath,{path}" for path in run_paths)),
            library_dirs=tuple(map(absolute, (*extension.library_dirs, *self.library_dirs))),
            libraries=(*(str(absolute(each)) for each in objects), *extension.libraries, *self.libraries),
        )
        return Recipe(
            name=extension.name,
            project=Path.cwd(),
            sources=list(map(absolute, extension.sources)),
            settings=environment_settings() + settings,
            headers=[path for path in map(absolute, extension.depends) if path.is_file()],
            rocm_flags=extension._rocm_flags,
            options=extension._options,
        )
