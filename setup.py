"""Puts the tables and templates inside the wheel, with their compiled forms."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

_FILL_CACHE = """
import os
from hipify import resources
from hipify.options import Options
from hipify.project.support import render_support
from hipify.tables import load_tables

names = os.listdir(os.path.join(resources.TEMPLATES, "support"))
headers = [name.removesuffix(".h.j2") for name in names if name.endswith(".h.j2")]
render_support(headers, load_tables(Options(torch="v2")))
"""


class BuildWithData(build_py):
    def run(self) -> None:
        package = Path(self.build_lib, "hipify").resolve()
        if self.editable_mode:
            return
        shutil.rmtree(package, ignore_errors=True)
        super().run()
        for folder in ("mappings", "templates"):
            shutil.copytree(folder, package / folder)
        environment = {**os.environ, "HIPIFY_CACHE_DIR": str(package / "prebuilt")}
        subprocess.run(
            [sys.executable, "-B", "-c", _FILL_CACHE], cwd=self.build_lib, env=environment, check=True
        )


class WithEditableData(Distribution):
    """An editable install asks for `has_data`, and without it would leave HipifyConfig.cmake out."""

    def has_data(self) -> bool:
        return True


setup(cmdclass={"build_py": BuildWithData}, distclass=WithEditableData)
